// Puts the profile's mail into the session, in order, at the next safe point.
//
// Pi's own queue is emptied by Esc, so mail waits here. The daemon offers a message until it finds
// its id in the session file; an id that is here, or among the session's entries, is dropped.

import type {
  ExtensionAPI,
  ExtensionContext,
  SessionEntry,
  TurnEndEvent,
  TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import type { Mail } from "../../runtime/protocol.d.ts";
import { isHeadless } from "../api/mode.ts";
import { MAIL_ENTRY } from "./drawing.ts";

/** Twice what the daemon may have pending. */
const MAX_REPORTED_IDS = 2000;
const RETRY_INTERVAL_MS = 200;
/** Pi says nothing when a waking message starts no run, as without a model. */
const GIVE_UP_WAKING_MS = 5000;

interface QueuedMail extends Mail {
  /** When Pi was given the mail. */
  handedAt?: number;
}

export class Inbox {
  /** The inbox is paused while a window is being handed off. */
  isPaused = false;
  /** Mail starts no run, and is added only between turns. Pi would refuse a prompt that is on its way. */
  awaitsRun = false;
  /** Mail also waits while Pi has yet to begin on the prompt of its command line. */
  hasUnbegunTask: () => boolean = () => false;
  readonly #pi: ExtensionAPI;
  readonly #onAppended: () => void;
  #ctx?: ExtensionContext;
  #queue: QueuedMail[] = [];
  /** The ids of the mail that is in the session's entries, and perhaps not yet in its file. */
  readonly #appended = new Set<string>();
  #timer?: NodeJS.Timeout;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, onAppended: () => void) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#onAppended = onAppended;
    // A headless Pi exits when its own runs have ended.
    this.awaitsRun = isHeadless(ctx);
    pi.on("agent_start", () => {
      this.awaitsRun = isHeadless(ctx);
    });
    pi.on("turn_end", (event) => this.#betweenTurns(event));
    pi.on("turn_start", () => this.#removeAppended());
    pi.on("agent_settled", ({ aborted }) => {
      // Whoever pressed Esc wants quiet.
      if (aborted) for (const mail of this.#queue) mail.wake = false;
      this.#removeAppended();
      for (const mail of this.#queue) mail.handedAt = undefined;
      // A new session's file appears only with its first run.
      if (this.#appended.size > 0) onAppended();
      this.deliverSoon();
    });
  }

  get isEmpty(): boolean {
    return this.#queue.length === 0;
  }

  get wouldWake(): boolean {
    return this.#queue.some(({ wake }) => wake);
  }

  ids(): string[] {
    return [...this.#appended, ...this.#queue.map(({ id }) => id)].slice(-MAX_REPORTED_IDS);
  }

  add(mail: Mail[]): void {
    const known = new Set(this.ids());
    this.#queue.push(...mail.filter(({ id }) => !known.has(id)));
    this.#deliver();
  }

  close(): void {
    this.#ctx = undefined;
    clearTimeout(this.#timer);
  }

  deliverSoon(ms = 0): void {
    clearTimeout(this.#timer);
    if (!this.#ctx || this.isEmpty) return;
    this.#timer = setTimeout(() => this.#deliver(), ms).unref();
  }

  #deliver(): void {
    this.#removeAppended();
    if (!this.#ctx || this.isEmpty || this.isPaused || this.awaitsRun) return;
    // Also covers a compaction, which ends with no event that finds Pi idle.
    this.deliverSoon(RETRY_INTERVAL_MS);
    if (!this.#ctx.isIdle() || this.hasUnbegunTask()) return;
    const handedAt = this.#queue.find((mail) => mail.handedAt)?.handedAt;
    if (handedAt && performance.now() - handedAt < GIVE_UP_WAKING_MS) return;
    // A second try wakes nobody, or a Pi without a model would be woken for ever.
    const wakes = !handedAt && this.wouldWake;
    for (const [at, mail] of this.#queue.entries()) {
      mail.handedAt = performance.now();
      this.#pi.sendMessage(asMessage(mail), {
        triggerTurn: wakes && at === this.#queue.length - 1,
      });
    }
    this.#removeAppended();
  }

  #betweenTurns({
    outcome,
    entries,
    continue: continues,
  }: TurnEndEvent): TurnEndEventResult | undefined {
    this.#removeAppended();
    if (!this.#ctx || this.isEmpty || this.isPaused || outcome !== "completed") return undefined;
    const drafts = this.#queue.map(
      (mail) => ({ type: "custom_message", ...asMessage(mail) }) as const,
    );
    return { entries: [...entries, ...drafts], continue: continues || this.wouldWake };
  }

  #removeAppended(): void {
    if (!this.#ctx || this.isEmpty) return;
    const entries = this.#ctx.sessionManager.getEntries();
    const inSession = new Set(entries.map(mailIdOf));
    const appended = this.#queue.filter(({ id }) => inSession.has(id));
    this.#queue = this.#queue.filter(({ id }) => !inSession.has(id));
    for (const { id } of appended) this.#appended.add(id);
    if (appended.length > 0) this.#onAppended();
  }
}

function mailIdOf(entry: SessionEntry): string | undefined {
  if (entry.type !== "custom_message" || entry.customType !== MAIL_ENTRY) return undefined;
  return (entry.details as { id?: string } | undefined)?.id;
}

function asMessage({ id, text }: Mail) {
  return { customType: MAIL_ENTRY, content: text, display: true, details: { id } };
}
