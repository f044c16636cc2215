// The preview under the list: keeps it fresh, and scrolls it.

import { isDeepStrictEqual } from "node:util";
import type { Connection } from "../../runtime/daemon/connection.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { PreviewView, Question } from "../../runtime/protocol.d.ts";
import { stripColors } from "../text.ts";
import { coloredPiece, wrap, wrapLine, type Line } from "../ui/picker/line.ts";
import { lineOf } from "./rows.ts";
import type { Row } from "./tabs.ts";

/** A diff may take git this long. */
const TIMEOUT_MS = 60_000;

/** Lines that take the place of the content. */
interface Instead {
  /** What they are made from. Another is not scrolled yet. */
  source: object;
  lines: Line[];
  startsAtTop: boolean;
}

export class RowPreview {
  readonly #daemon: Daemon;
  readonly #onShown: (hasQuestionChanged: boolean) => void;
  row?: Row;
  showsDiff = false;
  content?: PreviewView;
  failure?: string;
  /** Whether its last line has been on the screen. */
  hasShownEnd = false;
  height = 0;
  #width = 0;
  /** How far it is scrolled from where it starts. */
  #scrolled = 0;
  #startsAtTop = false;
  /** The line that the next page is to begin with. */
  #wantedLine?: number;
  #insteadOf?: object;
  #loadCount = 0;
  #connection?: Connection;
  #refreshTimer?: NodeJS.Timeout;

  constructor(daemon: Daemon, onShown: (hasQuestionChanged: boolean) => void) {
    this.#daemon = daemon;
    this.#onShown = onShown;
  }

  get question(): Question | undefined {
    return this.content?.question ?? undefined;
  }

  select(row: Row | undefined): void {
    const before = this.row;
    this.row = row;
    const isSame = (part: (row: Row) => unknown) =>
      row && before && isDeepStrictEqual(part(row), part(before));
    if (!isSame(({ id, live }) => [id, live?.question_key])) this.#startOver();
    // A diff costs several runs of git, so not every change of the row brings one.
    else if (
      isSame(({ live, task }) => task ?? (this.showsDiff ? live?.instance.changes : live?.instance))
    ) {
      return;
    }
    this.load();
  }

  show(showsDiff: boolean): void {
    if (showsDiff === this.showsDiff) return;
    this.showsDiff = showsDiff;
    this.#startOver();
    this.load();
  }

  /** A negative number goes up. */
  scroll(lines: number): void {
    this.#scrolled += this.#startsAtTop ? lines : -lines;
  }

  goToAnswer(): void {
    const before = this.content?.lines.slice(0, this.content.answer_line ?? 0) ?? [];
    this.#wantedLine = before.flatMap((line) => wrapLine(lineOf(line), this.#width)).length;
  }

  load(): void {
    clearTimeout(this.#refreshTimer);
    this.#connection?.close();
    this.#loadCount += 1;
    const own = this.#loadCount;
    const { row } = this;
    if (!row || !(row.live ?? row.task) || this.#width === 0) return;
    const take = (outcome: PreviewView | string) => own === this.#loadCount && this.#take(outcome);
    this.#read(row, own).then(take, (error: unknown) => take(messageOf(error)));
  }

  /** The part that fits. `instead` is drawn in place of the content, and `after` below it. */
  page(width: number, height: number, after: Line[], instead?: Instead) {
    this.height = height;
    if (width !== this.#width) {
      this.#width = width;
      this.load();
    }
    if (instead?.source !== this.#insteadOf) this.#scrolled = 0;
    this.#insteadOf = instead?.source;
    const lines = instead?.lines ?? [...this.#lines(width), ...after];
    this.#startsAtTop = instead?.startsAtTop ?? Boolean(this.content?.starts_at_top);
    const hidden = Math.max(0, lines.length - height);
    if (this.#wantedLine !== undefined) {
      this.#scrolled = this.#startsAtTop ? this.#wantedLine : hidden - this.#wantedLine;
      this.#wantedLine = undefined;
    }
    this.#scrolled = Math.max(0, Math.min(this.#scrolled, hidden));
    const above = this.#startsAtTop ? this.#scrolled : hidden - this.#scrolled;
    const below = hidden - above;
    this.hasShownEnd ||= !instead && this.content !== undefined && below === 0;
    const moreAbove = above > 0 && instead ? `↑ ${above} more` : "";
    const more = below > 0 ? `↓ ${below} more` : moreAbove;
    const hint = (this.question?.kind ?? "in_pane") === "in_pane" ? this.content?.hint : "";
    return {
      lines: lines.slice(above, above + height),
      note: [hint, more].filter(Boolean).join(" · "),
    };
  }

  #startOver(): void {
    this.content = undefined;
    this.failure = undefined;
    this.#scrolled = 0;
    this.hasShownEnd = false;
  }

  /** Each read has a connection of its own, because only closing that ends a git that is no longer wanted. */
  async #read({ id, task }: Row, own: number): Promise<PreviewView> {
    const connection = await this.#daemon.open();
    try {
      if (own !== this.#loadCount) throw new Error("another preview is wanted");
      this.#connection = connection;
      const diff = this.showsDiff;
      const options = { background: true, timeoutMs: TIMEOUT_MS };
      return await (task
        ? connection.request("views.task_preview", { task, diff }, options)
        : connection.request("views.preview", { id, diff, width: this.#width }, options));
    } finally {
      connection.close();
    }
  }

  #take(outcome: PreviewView | string): void {
    const content = typeof outcome === "string" ? undefined : outcome;
    const before = this.question;
    // The agent may have moved on to another question before its row has.
    const hasChanged = before !== undefined && dialogId(content?.question) !== dialogId(before);
    if (hasChanged) this.#startOver();
    // A custom dialog may have turned to another page.
    if (content?.question?.text !== before?.text) this.hasShownEnd = false;
    this.content = content;
    this.failure = typeof outcome === "string" ? outcome : undefined;
    if (content) this.#refreshTimer = setTimeout(() => this.load(), content.refresh_ms).unref();
    this.#onShown(hasChanged);
  }

  #lines(width: number): Line[] {
    if (!this.content) return wrap(this.failure ?? "", width, "muted");
    const { lines, screen, question } = this.content;
    const wrapped = lines.flatMap((line) => wrapLine(lineOf(line), width));
    // A pane's colours may last across lines, and would spill over the border.
    const drawn = question ? screen : stripColors(screen ?? "").trimEnd();
    return [...wrapped, ...(drawn ? drawn.split("\n").map((line) => [coloredPiece(line)]) : [])];
  }
}

/** The part of an id that stays the same while a custom dialog takes keys. */
function dialogId(question: Question | null | undefined): string | undefined {
  return question?.id.split(".")[0];
}
