// Puts the profile's mail into the session, in order, at the next safe point.
//
// Pi's own queue is emptied by Esc, so mail waits here. The daemon offers a message until it finds
// its id in the session file; an id that is here, or among the session's entries, is dropped.

import type {
  ExtensionAPI,
  ExtensionContext,
  TurnEndEvent,
  TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { textOf } from "../pi/messages.ts";
import { inertLines } from "../pi/notify.ts";
import type { Mail } from "../protocol.d.ts";

const MAIL_ENTRY = "pictl-mail";
/** Twice what the daemon may have pending. */
const MOST_REPORTED = 2000;
const RETRY_MS = 200;
/** Pi says nothing when a waking message starts no run, as without a model. */
const GIVE_UP_WAKING_MS = 5000;

interface Queued extends Mail {
  /** When Pi was given it. */
  handedAt?: number;
}

export class Inbox {
  /** While a window is being handed off. */
  isPaused = false;
  readonly #pi: ExtensionAPI;
  readonly #onLanded: () => void;
  #ctx?: ExtensionContext;
  #queue: Queued[] = [];
  /** In the session's entries, and perhaps not yet in its file. */
  readonly #landed = new Set<string>();
  #timer?: NodeJS.Timeout;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, onLanded: () => void) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#onLanded = onLanded;
    // The model gets the text as it is, and the terminal only prints it.
    pi.registerMessageRenderer(MAIL_ENTRY, ({ content }, _options, theme) => {
      const tint = (line: string) => theme.bg("customMessageBg", line);
      return new Text(theme.fg("customMessageText", inertLines(textOf(content))), 1, 1, tint);
    });
    pi.on("turn_end", (event) => this.#betweenTurns(event));
    pi.on("turn_start", () => this.#noteLanded());
    pi.on("agent_settled", ({ aborted }) => {
      // Whoever pressed Esc wants quiet.
      if (aborted) for (const mail of this.#queue) mail.wake = false;
      this.#noteLanded();
      for (const mail of this.#queue) mail.handedAt = undefined;
      // A new session's file appears only with its first run.
      if (this.#landed.size > 0) onLanded();
      this.pumpSoon();
    });
  }

  get isEmpty(): boolean {
    return this.#queue.length === 0;
  }

  get wouldWake(): boolean {
    return this.#queue.some(({ wake }) => wake);
  }

  ids(): string[] {
    return [...this.#landed, ...this.#queue.map(({ id }) => id)].slice(-MOST_REPORTED);
  }

  add(mail: Mail[]): void {
    const known = new Set(this.ids());
    this.#queue.push(...mail.filter(({ id }) => !known.has(id)));
    this.#pump();
  }

  close(): void {
    this.#ctx = undefined;
    clearTimeout(this.#timer);
  }

  pumpSoon(ms = 0): void {
    clearTimeout(this.#timer);
    if (this.#ctx && !this.isEmpty) this.#timer = setTimeout(() => this.#pump(), ms).unref();
  }

  #pump(): void {
    this.#noteLanded();
    if (!this.#ctx || this.isEmpty || this.isPaused) return;
    // Also covers a compaction, which ends with no event that finds Pi idle.
    this.pumpSoon(RETRY_MS);
    if (!this.#ctx.isIdle()) return;
    const handedAt = this.#queue.find((mail) => mail.handedAt)?.handedAt;
    if (handedAt && performance.now() - handedAt < GIVE_UP_WAKING_MS) return;
    const wakes = !handedAt && this.wouldWake;
    for (const [at, mail] of this.#queue.entries()) {
      mail.handedAt = performance.now();
      this.#pi.sendMessage(asMessage(mail), {
        triggerTurn: wakes && at === this.#queue.length - 1,
      });
    }
    this.#noteLanded();
  }

  #betweenTurns({
    outcome,
    entries,
    continue: goesOn,
  }: TurnEndEvent): TurnEndEventResult | undefined {
    this.#noteLanded();
    if (!this.#ctx || this.isEmpty || this.isPaused || outcome !== "completed") return undefined;
    const drafts = this.#queue.map(
      (mail) => ({ type: "custom_message", ...asMessage(mail) }) as const,
    );
    return { entries: [...entries, ...drafts], continue: goesOn || this.wouldWake };
  }

  #noteLanded(): void {
    if (!this.#ctx || this.isEmpty) return;
    const isMail = (entry: { type: string; customType?: string }) =>
      entry.type === "custom_message" && entry.customType === MAIL_ENTRY;
    const entries = this.#ctx.sessionManager.getEntries().filter(isMail) as {
      details?: { id?: string };
    }[];
    const inSession = new Set(entries.map(({ details }) => details?.id));
    const landed = this.#queue.filter(({ id }) => inSession.has(id));
    this.#queue = this.#queue.filter(({ id }) => !inSession.has(id));
    for (const { id } of landed) this.#landed.add(id);
    if (landed.length > 0) this.#onLanded();
  }
}

function asMessage({ id, text }: Mail) {
  return { customType: MAIL_ENTRY, content: text, display: true, details: { id } };
}
