// Routes the keys of /dashboard: to the menu, to what is being typed, to a command, or to the filter.

import { Input } from "@earendil-works/pi-tui";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { Offer } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import { piece, wrap } from "../ui/picker/line.ts";
import type { PreviewView } from "../ui/picker/panel.ts";
import type { PickerControls, Preview } from "../ui/picker/picker.ts";
import type { Desk } from "../ui/text-box.ts";
import { Actions, type Outcome } from "./actions.ts";
import { Answer } from "./answer.ts";
import { isKey, type Command } from "./keymap.ts";
import { Menu } from "./menu.ts";
import { RowPreview } from "./preview.ts";
import { Questions } from "./questions.ts";
import { ReadMarker } from "./read-marker.ts";
import type { ServedList } from "./served-list.ts";
import type { Row } from "./tabs.ts";

const MOVES: Partial<Record<Command, number>> = { up: -1, down: 1, page_up: -10, page_down: 10 };

export class Keys implements Preview<Row> {
  readonly #daemon: Daemon;
  readonly #list: ServedList;
  readonly #picker: PickerControls;
  readonly #actions: Actions;
  readonly #preview: RowPreview;
  readonly #questions: Questions;
  readonly #readMarker: ReadMarker;
  #menu?: Menu;
  #isFullScreen = false;
  /** Keys that wait for the daemon's answer to an earlier one. */
  #held?: string[];

  constructor(
    core: Core,
    list: ServedList,
    picker: PickerControls,
    desk: Desk,
    onEnd: (outcome: Outcome) => void,
  ) {
    const { daemon } = core;
    this.#daemon = daemon;
    this.#list = list;
    this.#picker = picker;
    const preview = new RowPreview(daemon, (hasQuestionChanged) => {
      this.#questions.onPreview(hasQuestionChanged);
      this.#readMarker.onPreview();
      picker.redraw();
    });
    this.#preview = preview;
    this.#questions = new Questions({ daemon, list, picker, preview, desk });
    this.#actions = new Actions(core, picker, desk, () => this.#questions.isAnswering, onEnd);
    const isCovered = () => (this.#report ?? this.#menu) !== undefined;
    this.#readMarker = new ReadMarker({ daemon, list, picker, preview, isCovered });
  }

  select(row: Row | undefined, isByUser: boolean): void {
    const before = this.#preview.row;
    this.#list.selected = row?.id;
    if (row?.id !== before?.id) this.#readMarker.reset();
    this.#preview.select(row);
    if (isByUser) this.#questions.guard.lower();
    else if (before && row?.live?.question_key !== before.live?.question_key) {
      this.#questions.onChanged();
    }
  }

  view(): PreviewView {
    const { form } = this.#actions;
    const { answer } = this.#questions;
    const { question, content, showsDiff } = this.#preview;
    const warning = form?.first.ask.warning.length ? form.first.ask.warning : undefined;
    const [menu, report] = [this.#menu, this.#report];
    const instead = (width: number, height: number) => {
      const wrapped = (lines: string[], color?: "warning" | "error" | "success") =>
        lines.flatMap((line) => wrap(line || " ", width, color));
      if (menu) return { source: menu, lines: menu.lines(height), startsAtTop: true };
      if (warning) {
        return { source: warning, lines: wrapped(warning, "warning"), startsAtTop: false };
      }
      if (!report) return undefined;
      const first = wrapped(report.lines.slice(0, 1), report.isFailure ? "error" : "success");
      const lines = [...first, ...wrapped(report.lines.slice(1))];
      return { source: report, lines, startsAtTop: true };
    };
    const page = (width: number, height: number) => {
      const choices = question ? Answer.lines(question, answer, width) : [];
      return this.#preview.page(width, height, choices, instead(width, height));
    };
    const isCovered = (menu ?? warning ?? report) !== undefined;
    const typing = (room: number) =>
      form?.lines(room) ??
      answer?.box.lines(piece("answer › ", "accent"), content?.hint ?? "", room);
    const noFilter = { label: "", input: new Input(), placeholder: "" };
    return {
      prompt: this.#isHistory ? noFilter : undefined,
      typing,
      hints: this.#hints(),
      isTall: isCovered || answer !== undefined || (showsDiff && !this.#isHistory),
      isFull: this.#isFullScreen || menu !== undefined,
      page: isCovered || !this.#isHistory ? page : undefined,
    };
  }

  /** Returns false for a key that is the filter's, or that closes the list. */
  handleInput(data: string): boolean {
    const list = this.#list;
    list.lastKeyAt = performance.now();
    const isTyping = this.#questions.isAnswering || this.#actions.hasKeys;
    const hasFilter = !list.isUnfiltered && !this.#isHistory && !this.#isFullScreen;
    const command = list.keymap.command(data, isTyping || hasFilter);
    const isControl = /^\p{Cc}/u.test(data);
    const leaves = isKey(data, "escape", "ctrl+c");
    // Until the keys have been served, any but a letter may be a command.
    const isUnknown = list.keymap.bindings.length === 0 && !/^[\p{L}\p{N}]/u.test(data);
    const mayAct = command !== undefined || isControl || isUnknown;
    if (this.#held) {
      this.#held.push(data);
    } else if (mayAct && !leaves && !isTyping && list.isBehindFilter) {
      // A key that acts is meant for the row which the filter finds.
      this.#holdUntil(list.settled(), data);
    } else if (this.#menu) {
      const picked = this.#menu.press(data);
      if (picked) this.#menu = undefined;
      if (picked?.command && picked.command !== "menu") this.#give(picked.command);
    } else if (command && this.#scroll(command)) {
      return true;
    } else if (this.#actions.hasKeys) {
      this.#actions.handleInput(data);
    } else if (this.#report) {
      // It may have come in the middle of a word, so no letter closes it.
      if (leaves || isKey(data, "enter")) this.#actions.report = undefined;
    } else if (this.#questions.takesKey(data, isAmong(command, "up", "down", "next_in_need"))) {
      return true;
    } else if (command) {
      this.#give(command);
    } else if (isKey(data, "escape") && (this.#isFullScreen || list.marked.size > 0)) {
      if (!this.#isFullScreen) list.marked.clear();
      this.#isFullScreen = false;
    } else {
      return (this.#isHistory || this.#isFullScreen) && !isControl;
    }
    return true;
  }

  close(): void {
    this.#actions.leave();
    this.#readMarker.reset();
    this.#preview.select(undefined);
  }

  get #isHistory(): boolean {
    return this.#list.tab.name === "history";
  }

  /** A report waits while a question is being answered, because it would hide that. */
  get #report(): Outcome | undefined {
    return this.#questions.isAnswering ? undefined : this.#actions.report;
  }

  get #offers(): Offer[] {
    return this.#preview.row?.actions ?? this.#list.page?.actions ?? [];
  }

  #holdUntil(done: Promise<unknown>, ...keys: string[]): void {
    this.#held = keys;
    const release = () => {
      this.#held = undefined;
      keys.forEach((key) => this.#picker.press(key));
    };
    done.then(release, release);
  }

  #hints(): string[] {
    if (this.#actions.hasKeys) return this.#actions.form?.hints ?? ["esc back"];
    if (this.#questions.isAnswering) return this.#questions.hints;
    if (this.#menu) return ["press a key", "↑↓ choose", "esc back"];
    if (this.#report) return ["esc back", "↑↓ scroll"];
    const { keymap, isUnfiltered, nextTab, marked } = this.#list;
    const hint = (command: Offer["command"], label: string) =>
      keymap.hint(command, label, !isUnfiltered);
    const escape = marked.size > 0 ? `esc unmark ${marked.size}` : "esc leave";
    return this.#offers
      .flatMap(({ command, label, refusal }) => (refusal ? [] : hint(command, label)))
      .toSpliced(1, 0, this.#isFullScreen ? "esc back" : escape, ...hint("menu", "menu"))
      .toSpliced(5, 0, ...hint("next_tab", nextTab.name));
  }

  /** Returns false if `command` does not scroll now. The arrows do only while no list wants them. */
  #scroll(command: Command): boolean {
    const isTyping = this.#questions.isAnswering || this.#actions.form !== undefined;
    const half = Math.ceil(this.#preview.height / 2);
    const steps: Partial<Record<Command, number>> = { scroll_up: -half, scroll_down: half };
    if ((this.#report ?? this.#isFullScreen) && !isTyping) {
      Object.assign(steps, { up: -1, down: 1, page_up: -2 * half, page_down: 2 * half });
    }
    const lines = steps[command];
    if (lines) this.#preview.scroll(lines);
    return lines !== undefined;
  }

  /** What the commands do that are no action of a row. */
  #ownCommands(): Partial<Record<Command, () => void>> {
    const list = this.#list;
    const move = (rows: number) => () => this.#picker.select(list.selectedIndex + rows);
    const scroll = (command: Command) => () => this.#scroll(command);
    const ofEveryTab = {
      ...Object.fromEntries(Object.entries(MOVES).map(([name, rows]) => [name, move(rows)])),
      next_tab: () => list.turnTab(true),
      previous_tab: () => list.turnTab(false),
      menu: () => this.#openMenu(),
    };
    if (this.#isHistory) return ofEveryTab;
    return {
      ...ofEveryTab,
      ...list.tabCommands(),
      ...(list.tab.name === "live" && { next_in_need: () => this.#selectNextInNeed() }),
      scroll_up: scroll("scroll_up"),
      scroll_down: scroll("scroll_down"),
      answer_start: () => this.#preview.goToAnswer(),
      full_screen: () => {
        this.#isFullScreen = !this.#isFullScreen;
      },
      mark_all: () => list.markAll(),
      mark: () => {
        list.mark(this.#preview.row);
        move(1)();
      },
    };
  }

  #openMenu(): void {
    const own = this.#ownCommands();
    const offered = this.#offers.flatMap(({ command, refusal }) => (refusal ? [] : [command]));
    const { bindings } = this.#list.keymap;
    this.#menu = new Menu(
      bindings.filter(({ command }) => own[command] ?? offered.includes(command)),
    );
  }

  #give(command: Command): void {
    const own = this.#ownCommands()[command];
    const isWanted = (offer: Offer) => offer.command === command;
    const ofRow = () => this.#take(this.#offers.find(isWanted));
    if (own) own();
    else if (this.#list.marked.size === 0) ofRow();
    else {
      const marked = [...this.#list.marked.values()].map(({ name, live, actions }) => {
        return { name, id: live?.instance.id, actions };
      });
      const begin = (offers: Offer[]) => {
        const offer = offers.find(isWanted);
        const selected = this.#preview.row?.live?.instance.id;
        if (offer?.action === "mark") this.#readMarker.keptUnread = selected;
        if (offer) this.#actions.begin(offer, undefined, () => this.#list.marked.clear());
        else ofRow();
        this.#picker.redraw();
      };
      const fail = (error: unknown) => this.#picker.showFailure(messageOf(error));
      this.#holdUntil(this.#daemon.request("views.marked", { marked }).then(begin, fail));
    }
  }

  #take(offer: Offer | undefined): void {
    if (!offer) return;
    const id = this.#preview.row?.live?.instance.id;
    const { guard } = this.#questions;
    const hidesDiff = offer.action === "diff" && this.#preview.showsDiff;
    if (offer.is_guarded && guard.isUp && offer.action !== "jump") {
      if (offer.action === "answer" || offer.asks.length > 0) guard.ignoreTyping();
      this.#picker.showFailure("its question has just changed; look, and press that again");
    } else if (offer.refusal && !hidesDiff && offer.action !== "jump") {
      this.#picker.showFailure(offer.refusal);
    } else if (offer.by !== "front_end") {
      if (offer.action === "mark") this.#readMarker.keptUnread = id;
      this.#actions.begin(offer, id);
    } else if (offer.action === "jump") {
      this.#picker.choose();
    } else if (offer.action === "diff") {
      this.#preview.show(!hidesDiff);
    } else if (offer.action === "answer") {
      this.#preview.show(false);
      this.#questions.begin();
    }
  }

  #selectNextInNeed(): void {
    const next = this.#list.nextRow(({ live }) => Boolean(live?.needs_you));
    if (next === undefined) this.#picker.showNotice("none of these needs you");
    else this.#picker.select(next);
  }
}

function isAmong(command: Command | undefined, ...commands: Command[]): boolean {
  return command !== undefined && commands.includes(command);
}
