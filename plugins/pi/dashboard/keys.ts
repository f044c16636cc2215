// Routes the keys of /dashboard: to a line that is being typed, a question, or an action of the row.

import { Input, matchesKey, type KeyId } from "@earendil-works/pi-tui";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { Offer } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import { piece, wrap, type Line } from "../ui/picker/line.ts";
import type { PreviewView } from "../ui/picker/panel.ts";
import type { PickerControls, Preview } from "../ui/picker/picker.ts";
import { Actions, type Outcome } from "./actions.ts";
import { Answer, type Response } from "./answer.ts";
import { KeyGuard } from "./guard.ts";
import { RowPreview } from "./preview.ts";
import { keySign } from "./rows.ts";
import type { ServedList } from "./served-list.ts";
import type { Row } from "./tabs.ts";

const OWN_KEYS: [key: string, help: string][] = [
  ["tab", "go on to the tasks, the history and the live list"],
  ["⇧↑ ⇧↓", "scroll the preview"],
];
const LIVE_KEYS: typeof OWN_KEYS = [
  ["^O", "go to the next that needs you"],
  ["^G", "group by repository"],
  ["^L", "sort by urgency again"],
  ["*", "marks this Pi"],
];

export class Keys implements Preview<Row> {
  readonly #daemon: Daemon;
  readonly #list: ServedList;
  readonly #picker: PickerControls;
  readonly #actions: Actions;
  readonly #preview: RowPreview;
  readonly #guard = new KeyGuard(() => this.#list.page?.timing);
  #answer?: Answer;
  /** An answer is wanted, and the question has yet to be read. */
  #awaitsQuestion = false;
  #showsHelp = false;
  readonly #held: string[] = [];
  #readTimer?: NodeJS.Timeout;
  /** The user has marked this row by hand, so its preview does not read it. */
  #keptUnread?: string;

  constructor(
    core: Core,
    list: ServedList,
    picker: PickerControls,
    onEnd: (outcome: Outcome) => void,
  ) {
    this.#daemon = core.daemon;
    this.#list = list;
    this.#picker = picker;
    this.#actions = new Actions(core, picker, () => this.#isAnswering, onEnd);
    this.#preview = new RowPreview(core.daemon, (hasChanged) => this.#onPreview(hasChanged));
  }

  select(row: Row | undefined, isByUser: boolean): void {
    const before = this.#preview.row;
    this.#list.selected = row?.id;
    if (row?.id !== before?.id) {
      this.#keptUnread = undefined;
      this.#stopReading();
    }
    this.#preview.select(row);
    if (isByUser) this.#guard.lower();
    else if (before && row?.live?.question_key !== before.live?.question_key) {
      this.#onQuestionChanged();
    }
  }

  view(): PreviewView {
    const { entry } = this.#actions;
    const answer = this.#answer;
    const { question, content, showsDiff } = this.#preview;
    const warning = entry?.warning.length ? entry.warning : undefined;
    const report = this.#report;
    const instead = (width: number) => {
      const wrapped = (lines: string[], color?: "warning" | "error" | "success") =>
        lines.flatMap((line) => wrap(line || " ", width, color));
      if (this.#showsHelp) return { source: OWN_KEYS, lines: this.#help(), startsAtTop: true };
      if (warning) {
        return { source: warning, lines: wrapped(warning, "warning"), startsAtTop: false };
      }
      if (!report) return undefined;
      const first = wrapped(report.lines.slice(0, 1), report.isFailure ? "error" : "success");
      return {
        source: report,
        lines: [...first, ...wrapped(report.lines.slice(1))],
        startsAtTop: true,
      };
    };
    const page = (width: number, height: number) => {
      const choices = question ? Answer.lines(question, answer, width) : [];
      return this.#preview.page(width, height, choices, instead(width));
    };
    const isCovered = this.#showsHelp || (warning ?? report) !== undefined;
    const noFilter = this.#isHistory
      ? { label: "", input: new Input(), placeholder: "" }
      : undefined;
    const placeholder = content?.hint ?? "";
    return {
      prompt:
        entry ?? (answer && { label: "answer › ", input: answer.input, placeholder }) ?? noFilter,
      hints: this.#hints(),
      isTall: isCovered || answer !== undefined || (showsDiff && !this.#isHistory),
      page: isCovered || !this.#isHistory ? page : undefined,
    };
  }

  /** Returns false for a key that is the list's. */
  handleInput(data: string): boolean {
    const is = (...keys: string[]) => keys.some((key) => matchesKey(data, key as KeyId));
    const isAnswering = this.#isAnswering;
    this.#list.lastKeyAt = performance.now();
    const isControl = /^\p{Cc}/u.test(data);
    const isCommand = isControl && !is("escape", "ctrl+c");
    if (this.#held.length > 0 || (isCommand && this.#list.isBehindFilter)) {
      this.#hold(data);
    } else if (is("shift+up", "shift+down")) {
      this.#preview.scroll(Math.ceil(this.#preview.height / 2) * (is("shift+up") ? -1 : 1));
    } else if (this.#report && is("up", "down", "pageUp", "pageDown")) {
      const lines = is("up", "down") ? 1 : this.#preview.height;
      this.#preview.scroll(is("up", "pageUp") ? -lines : lines);
    } else if (this.#showsHelp) {
      this.#showsHelp = false;
    } else if (this.#actions.hasKeys) {
      this.#actions.handleInput(data);
    } else if (this.#report) {
      // It may have come in the middle of a word, so no letter closes it.
      if (is("escape", "enter", "ctrl+c")) this.#actions.report = undefined;
    } else if ((isAnswering || !is("up", "down", "ctrl+o")) && this.#guard.swallowsKey()) {
      // Moving is a person's way of saying that they have seen the change.
    } else if (isAnswering && is("escape", "ctrl+c")) {
      this.#stopAnswering();
    } else if (isAnswering) {
      if (this.#answer) this.#respond(this.#answer, this.#answer.handleInput(data));
    } else if (is("f1") || (is("?") && (this.#list.isUnfiltered || this.#isHistory))) {
      this.#showsHelp = true;
    } else if (is("ctrl+o")) {
      this.#selectNextInNeed();
    } else {
      const offer = this.#offers.find(({ key }) => key && is(key));
      if (offer) this.#take(offer);
      // The history has no filter.
      return offer !== undefined || (this.#isHistory && !isControl);
    }
    return true;
  }

  close(): void {
    this.#stopReading();
    this.#preview.select(undefined);
  }

  get #isAnswering(): boolean {
    return this.#answer !== undefined || this.#awaitsQuestion;
  }

  get #isHistory(): boolean {
    return this.#list.tab.name === "history";
  }

  /** A report waits while a question is being answered, because it would hide that. */
  get #report(): Outcome | undefined {
    return this.#isAnswering ? undefined : this.#actions.report;
  }

  /** A key that acts is meant for the row which the filter finds. So it waits for that, with all that follows it. */
  #hold(data: string): void {
    if (this.#held.push(data) > 1) return;
    const release = () => this.#held.splice(0).forEach((key) => this.#picker.press(key));
    this.#list.settled().then(release, release);
  }

  get #offers(): Offer[] {
    return this.#preview.row?.actions ?? this.#list.page?.actions ?? [];
  }

  #hints(): string[] {
    if (this.#actions.entry) return ["enter go on", "esc cancel"];
    if (this.#actions.hasKeys || this.#awaitsQuestion) return ["esc back"];
    if (this.#answer?.question.kind === "custom") return ["esc back", "^X send Esc", "⇧↑↓ scroll"];
    if (this.#answer) return ["enter answer", "esc back", "^X cancel it", "⇧↑↓ scroll"];
    if (this.#report) return ["esc back", "↑↓ scroll"];
    const hints = this.#offers.flatMap(({ key, label, refusal }) =>
      key && !refusal ? [`${keySign(key)} ${label}`] : [],
    );
    return hints
      .toSpliced(1, 0, "esc leave", "? help")
      .toSpliced(5, 0, `tab ${this.#list.nextTab.name}`);
  }

  #help(): Line[] {
    const keys = [
      ...(this.#list.page?.help ?? []),
      ...OWN_KEYS,
      ...(this.#list.tab.name === "live" ? LIVE_KEYS : []),
    ];
    return keys.map(([key, help]) => [piece(keySign(key).padEnd(8), "text", true), piece(help)]);
  }

  #take(offer: Offer): void {
    const id = this.#preview.row?.live?.instance.id;
    const hidesDiff = offer.action === "diff" && this.#preview.showsDiff;
    if (offer.is_guarded && this.#guard.isUp) {
      if (offer.action === "answer" || offer.asks.length > 0) this.#guard.ignoreTyping();
      this.#picker.showFailure("its question has just changed; look, and press that again");
    } else if (offer.refusal && !hidesDiff && offer.action !== "jump") {
      this.#picker.showFailure(offer.refusal);
    } else if (offer.by !== "front_end") {
      if (offer.action === "mark") this.#keptUnread = id;
      this.#actions.begin(offer, id);
    } else if (offer.action === "jump") {
      this.#picker.choose();
    } else if (offer.action === "diff") {
      this.#preview.show(!hidesDiff);
    } else if (offer.action === "answer") {
      this.#preview.show(false);
      this.#beginAnswer();
    }
  }

  #selectNextInNeed(): void {
    const rows = this.#list.page?.rows ?? [];
    const from = rows.findIndex(({ id }) => id === this.#list.selected);
    const inTurn = rows.map((_, step) => (from + 1 + step) % rows.length);
    const next = inTurn.find((index) => rows[index]?.live?.needs_you);
    if (next === undefined) this.#picker.showNotice("none of these needs you");
    else this.#picker.select(next);
  }

  /** Starts on the question that the preview shows, or waits for it to be shown. */
  #beginAnswer(): void {
    const { question, content, failure } = this.#preview;
    this.#awaitsQuestion = !content && !failure;
    if (this.#awaitsQuestion) return;
    if (question && question.kind !== "in_pane") {
      this.#answer = new Answer(question, (reason) => this.#picker.showFailure(reason));
    } else {
      this.#picker.choose();
    }
  }

  #stopAnswering(): void {
    this.#answer = undefined;
    this.#awaitsQuestion = false;
  }

  #onQuestionChanged(): void {
    this.#guard.raise(this.#isAnswering);
    this.#stopAnswering();
  }

  #onPreview(hasQuestionChanged: boolean): void {
    if (hasQuestionChanged) this.#onQuestionChanged();
    if (this.#awaitsQuestion) {
      this.#beginAnswer();
      this.#guard.raise(true);
    }
    const { row, content } = this.#preview;
    if (row?.live?.instance.unread && content?.shows_result) {
      const delay = this.#list.page?.timing?.read_after_ms;
      this.#readTimer ??= setTimeout(() => this.#markRead(row.id), delay).unref();
    }
    this.#picker.redraw();
  }

  #respond({ question, sender }: Answer, response: Response | undefined): void {
    const target = this.#preview.row?.id;
    if (!response || !target) return;
    const isRefusal = "keys" in response ? response.keys[0] === "escape" : response.reply === null;
    if (!this.#preview.hasShownEnd && !isRefusal) {
      this.#preview.scroll(Math.max(1, this.#preview.height - 2));
      this.#picker.showFailure("there is more to read first; then press that key again");
      return;
    }
    const request = { target, question: question.id };
    const sent =
      "keys" in response
        ? this.#daemon.request("instances.press", { ...request, ...response, sender })
        : this.#daemon.request("instances.answer", { ...request, ...response });
    if ("reply" in response) this.#answer = undefined;
    sent
      .then(() => this.#preview.load())
      .catch((error: unknown) => {
        this.#onQuestionChanged();
        this.#picker.showFailure(messageOf(error));
      });
  }

  #stopReading(): void {
    clearTimeout(this.#readTimer);
    this.#readTimer = undefined;
  }

  #markRead(target: string): void {
    this.#stopReading();
    const isAttended =
      performance.now() - this.#list.lastKeyAt < (this.#list.page?.timing?.attended_for_ms ?? 0);
    const isShown =
      this.#preview.height > 0 && this.#preview.content?.shows_result && !this.#report;
    if (!isAttended || !isShown || this.#keptUnread === target) return;
    this.#daemon
      .request("instances.mark", { target, unread: false }, { background: true })
      .catch((error: unknown) => this.#picker.showFailure(messageOf(error)));
  }
}
