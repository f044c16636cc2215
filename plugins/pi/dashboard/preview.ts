// The preview under /dashboard's list: a Pi's question, the end of its conversation, or its diff.

import { isDeepStrictEqual } from "node:util";
import { matchesKey } from "@earendil-works/pi-tui";
import type { Core } from "../core.ts";
import type { Connection } from "../daemon/connection.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { ChatMessage, Diff, Instance, Question } from "../../runtime/protocol.d.ts";
import { wrap, type Line } from "../ui/picker/line.ts";
import type { PreviewView } from "../ui/picker/panel.ts";
import type { PickerControls, Preview } from "../ui/picker/picker.ts";
import { Actions } from "./actions.ts";
import { Answer, type Response } from "./answer.ts";
import { chatLines, diffLines, questionLines } from "./preview-lines.ts";
import { LIST_HINTS } from "./rows.ts";
import { offeredHints, refusalOf } from "./verbs.ts";

const PREVIEW_MESSAGES = 12;
/** More would make each redraw slow. */
const PREVIEW_DIFF_BYTES = 64 * 1024;
const DIFF_TIMEOUT_MS = 60_000;
/** A custom dialog's drawing and a run's progress raise no event, so they are read again. */
const REFRESH_INTERVAL_MS = 1000;
/** How long keys are ignored after the question under them has changed. */
const IGNORE_KEYS_MS = 700;
/** Someone who types on has not seen the change, so keys are ignored until they pause for this long. */
const TYPING_PAUSE_MS = 300;
/** A result is read once its preview has been on the screen for this long. */
const READ_AFTER_MS = 1500;
/** Nobody may be looking at a dashboard that has had no key for this long. */
const ATTENDED_FOR_MS = 30_000;

type Content =
  { question: Question } | { messages: ChatMessage[] } | { diff: Diff } | { failure: string };

export class InstancePreview implements Preview<Instance> {
  readonly #daemon: Daemon;
  readonly #picker: PickerControls;
  readonly #actions: Actions;
  #showsDiff = false;
  #row?: Instance;
  #content?: Content;
  #answer?: Answer;
  #width = 0;
  #height = 0;
  /** How far it is scrolled from where it starts: the top of a question or a diff, or else the end. */
  #scrolled = 0;
  #hasShownEnd = false;
  #ignoresKeysUntil = 0;
  /** An answer was being typed, and the rest of it must not go to the filter either. */
  #ignoresTyping = false;
  #lastKeyAt = performance.now();
  #loadCount = 0;
  #diffConnection?: Connection;
  #refreshTimer?: NodeJS.Timeout;
  #readTimer?: NodeJS.Timeout;

  constructor(core: Core, picker: PickerControls) {
    this.#daemon = core.daemon;
    this.#actions = new Actions(core, picker);
    this.#picker = picker;
  }

  select(row: Instance | undefined, isByUser: boolean): void {
    const before = this.#row;
    if (row === before) return;
    this.#row = row;
    const hasQuestionChanged = questionKey(row) !== questionKey(before);
    if (hasQuestionChanged || row?.id !== before?.id) this.#startOver();
    if (isByUser) this.#ignoresKeysUntil = 0;
    else if (hasQuestionChanged && before) this.#onQuestionChanged();
    // A diff costs several runs of git, so not every change of the row brings one.
    const hasSameDiff = this.#showsDiff && isDeepStrictEqual(row?.changes, before?.changes);
    if (!hasSameDiff || !this.#content) this.#load();
  }

  view(): PreviewView {
    const page = (width: number, height: number) => this.#page(width, height);
    const { entry } = this.#actions;
    if (entry) {
      const isTall = entry.warning !== undefined;
      return { prompt: entry, hints: ["enter go on", "esc cancel"], isTall, page };
    }
    const answer = this.#answer;
    const isCustom = answer?.question.kind === "custom";
    return {
      prompt: answer && { label: "answer › ", input: answer.input, placeholder: answer.hint },
      hints: !answer
        ? offeredHints(LIST_HINTS, this.#row)
        : [
            ...(isCustom ? [] : ["enter answer"]),
            "esc back",
            isCustom ? "^X send Esc" : "^X cancel it",
            "⇧↑↓ scroll",
          ],
      isTall: answer !== undefined || this.#showsDiff,
      page,
    };
  }

  /** Returns false for a key that is the list's. */
  handleInput(data: string): boolean {
    this.#lastKeyAt = performance.now();
    if (this.#scrollBy(data)) return true;
    if (!this.#actions.entry && this.#ignores(data)) return true;
    if (this.#answer) {
      if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) this.#answer = undefined;
      else this.#respond(this.#answer, this.#answer.handleInput(data));
      return true;
    }
    const mayBeRefused = !this.#actions.entry && !(this.#showsDiff && matchesKey(data, "ctrl+d"));
    const refusal = mayBeRefused ? refusalOf(data, this.#row) : undefined;
    if (refusal) this.#picker.showFailure(refusal);
    if (refusal || this.#actions.handleInput(data, this.#row)) return true;
    const isAnswerKey = matchesKey(data, "ctrl+r");
    if (matchesKey(data, "ctrl+d") || (isAnswerKey && this.#showsDiff)) this.#switchSubject();
    else if (isAnswerKey) this.#beginAnswer();
    else return false;
    return true;
  }

  close(): void {
    this.#row = undefined;
    this.#startOver();
    this.#load();
  }

  get #question(): Question | undefined {
    return this.#content && "question" in this.#content ? this.#content.question : undefined;
  }

  get #startsAtTop(): boolean {
    return !this.#actions.entry?.warning && (this.#showsDiff || this.#question !== undefined);
  }

  #switchSubject(): void {
    this.#showsDiff = !this.#showsDiff;
    this.#startOver();
    this.#load();
  }

  #startOver(): void {
    this.#content = undefined;
    this.#scrolled = 0;
    this.#hasShownEnd = false;
    clearTimeout(this.#readTimer);
    this.#readTimer = undefined;
  }

  #onQuestionChanged(): void {
    const wasIgnoringTyping = this.#ignoresTyping && performance.now() < this.#ignoresKeysUntil;
    this.#ignoresTyping = this.#answer !== undefined || wasIgnoringTyping;
    this.#ignoresKeysUntil = performance.now() + IGNORE_KEYS_MS;
    this.#answer = undefined;
  }

  #ignores(data: string): boolean {
    const now = performance.now();
    if (now >= this.#ignoresKeysUntil || matchesKey(data, "up") || matchesKey(data, "down")) {
      return false;
    }
    if (!this.#ignoresTyping) {
      // What follows a Ctrl+R is an answer, and must not go to the filter.
      this.#ignoresTyping = matchesKey(data, "ctrl+r");
      if (!this.#ignoresTyping && !matchesKey(data, "enter")) return false;
      this.#picker.showFailure("Its question has just changed. Look, and press that again.");
    }
    this.#ignoresKeysUntil = Math.max(this.#ignoresKeysUntil, now + TYPING_PAUSE_MS);
    return true;
  }

  #scrollBy(data: string): boolean {
    const isUp = matchesKey(data, "shift+up");
    if (!isUp && !matchesKey(data, "shift+down")) return false;
    const isAwayFromStart = this.#startsAtTop ? !isUp : isUp;
    this.#scrolled += Math.ceil(this.#height / 2) * (isAwayFromStart ? 1 : -1);
    return true;
  }

  #beginAnswer(): void {
    const question = this.#question;
    if (!question) {
      this.#picker.showFailure("It has no open question.");
    } else if (question.kind === "in_pane") {
      this.#picker.showFailure("Answer in its pane.");
      this.#picker.choose();
    } else {
      this.#answer = new Answer(question, (reason) => this.#picker.showFailure(reason));
    }
  }

  #respond({ question, sender }: Answer, response: Response | undefined): void {
    if (!response || !this.#row) return;
    const isRefusal = "keys" in response ? response.keys[0] === "escape" : response.reply === null;
    if (!this.#hasShownEnd && !isRefusal) {
      this.#scrolled += Math.max(1, this.#height - 2);
      this.#picker.showFailure("There is more to read first. Then press that key again.");
      return;
    }
    const request = { target: this.#row.id, question: question.id };
    const sent =
      "keys" in response
        ? this.#daemon.request("instances.press", { ...request, ...response, sender })
        : this.#daemon.request("instances.answer", { ...request, ...response });
    if ("reply" in response) this.#answer = undefined;
    sent
      .then(() => this.#load())
      .catch((error: unknown) => {
        this.#onQuestionChanged();
        this.#picker.showFailure(messageOf(error));
      });
  }

  #load(): void {
    clearTimeout(this.#refreshTimer);
    this.#diffConnection?.close();
    this.#loadCount += 1;
    const own = this.#loadCount;
    const row = this.#row;
    if (!row || this.#width === 0) return;
    this.#read(row)
      .catch((error: unknown) => ({ failure: messageOf(error) }))
      .then((content) => {
        if (own === this.#loadCount) this.#show(row, content);
      })
      .catch(() => undefined);
  }

  async #read({ id: target, attention }: Instance): Promise<Content> {
    const policy = { background: true };
    if (this.#showsDiff) return { diff: await this.#readDiff(target) };
    if (attention === "dialog") {
      const question = await this.#daemon.request(
        "instances.question",
        { target, width: this.#width },
        policy,
      );
      if (question) return { question };
    }
    return this.#daemon.request("instances.read", { target, last: PREVIEW_MESSAGES }, policy);
  }

  /** It has a connection of its own, because only closing that ends a git that is no longer wanted. */
  async #readDiff(target: string): Promise<Diff> {
    const own = this.#loadCount;
    const connection = await this.#daemon.open();
    try {
      if (own !== this.#loadCount) throw new Error("another preview is wanted");
      this.#diffConnection = connection;
      const request = { target, max_bytes: PREVIEW_DIFF_BYTES };
      return await connection.request("instances.diff", request, {
        background: true,
        timeoutMs: DIFF_TIMEOUT_MS,
      });
    } finally {
      connection.close();
    }
  }

  #show(row: Instance, content: Content): void {
    const before = this.#question;
    // The Pi may have moved on to another question before its row has.
    if (before && !("question" in content && dialogId(content.question) === dialogId(before))) {
      this.#startOver();
      this.#onQuestionChanged();
    }
    // A custom dialog may have turned to another page.
    if ("question" in content && content.question.text !== before?.text) this.#hasShownEnd = false;
    this.#content = content;
    if ((row.status === "running" && !this.#showsDiff) || this.#question?.screen) {
      this.#refreshTimer = setTimeout(() => this.#load(), REFRESH_INTERVAL_MS).unref();
    }
    if (row.unread && "messages" in content) {
      this.#readTimer ??= setTimeout(() => this.#markRead(row), READ_AFTER_MS).unref();
    }
    this.#picker.redraw();
  }

  #markRead({ id: target }: Instance): void {
    this.#readTimer = undefined;
    if (this.#height === 0 || performance.now() - this.#lastKeyAt > ATTENDED_FOR_MS) return;
    this.#daemon
      .request("instances.mark", { target, unread: false }, { background: true })
      .catch(() => undefined);
  }

  #page(width: number, height: number): { lines: Line[]; note: string } {
    this.#height = height;
    if (width !== this.#width) {
      this.#width = width;
      this.#load();
    }
    const lines = this.#lines(width);
    const hidden = Math.max(0, lines.length - height);
    this.#scrolled = Math.max(0, Math.min(this.#scrolled, hidden));
    const above = this.#startsAtTop ? this.#scrolled : hidden - this.#scrolled;
    const below = hidden - above;
    this.#hasShownEnd ||= this.#content !== undefined && below === 0;
    const moreAbove = above > 0 && this.#actions.entry?.warning ? `↑ ${above} more` : "";
    const more = below > 0 ? `↓ ${below} more` : moreAbove;
    return {
      lines: lines.slice(above, above + height),
      note: this.#question?.kind === "in_pane" ? "answer in its pane" : more,
    };
  }

  #lines(width: number): Line[] {
    const warning = this.#actions.entry?.warning;
    if (warning) return warning.flatMap((text) => wrap(text, width, "warning"));
    const content = this.#content;
    if (!content) return [];
    if ("diff" in content) return diffLines(content.diff, width);
    if ("question" in content) {
      return questionLines(
        content.question,
        this.#answer?.chosen ?? -1,
        width,
        this.#answer?.input.getValue(),
      );
    }
    return "messages" in content
      ? chatLines(content.messages, width)
      : wrap(content.failure, width, "muted");
  }
}

/** The part of an id that stays the same while a custom dialog takes keys. */
function dialogId({ id }: Question): string | undefined {
  return id.split(".")[0];
}

/** Tells one question from another. Another program's record may give no id, but only the time. */
function questionKey(row: Instance | undefined): string | undefined {
  return row?.attention === "dialog"
    ? `${row.id} ${row.question ?? row.status_since ?? ""}`
    : undefined;
}
