// Decides when an agent's changes are counted. `pictl plugin changes` does the counting.
// The plugins of other agents use this file too, and one of them has no Node.

import { messageOf, RpcError } from "../errors.ts";
import type { DiffBase, LinkBase, Protocol } from "../protocol.d.ts";

type LiveRecord = Protocol["files"]["record"];

/** Longer than that command's own limit, which gives a better reason. */
export const COUNT_TIMEOUT_MS = 35_000;
/** A count that takes no longer needs no rest after it. */
const QUICK_MS = 250;
/** While an agent works and nobody looks, counting takes a hundredth of the time. */
const DELAY_FACTOR = 100;
const MAX_DELAY_MS = 60_000;
/** Someone who has waited for a run asks within this time, and one count then serves both. */
const MAX_GATHERING_MS = 1000;

/** What that command prints. */
export interface Counted extends Pick<
  LiveRecord,
  "project" | "repo" | "branch" | "checkout" | "changes" | "changes_unknown"
> {
  /** The commit that they were counted against. */
  base?: string | null;
  /** A file that changes when another branch is checked out. */
  head_file?: string | null;
}

export interface CounterHost {
  record(): Readonly<LiveRecord>;
  /** The agent whose place it has taken. */
  restoredFrom?: string;
  /** Resolves to what `pictl` prints. */
  run(args: string[]): Promise<string>;
  /** Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void;
  /** If the command has failed, this has only the keys of the count. */
  report(counted: Omit<Counted, "base">): void;
}

export class ChangeCounter {
  readonly #host: CounterHost;
  #last: { endedAt: number; tookMs: number; compared?: DiffBase } = { endedAt: 0, tookMs: 0 };
  #timer?: { dueAt: number; cancel: () => void };
  /** The count that is under way, or else the last one. */
  #running: Promise<void> = Promise.resolve();
  /** The count that begins after that. */
  #next?: Promise<void>;
  #isStopped = false;

  constructor(host: CounterHost) {
    this.#host = host;
  }

  afterTool(): void {
    this.#countIn(Math.min(this.#last.tookMs * DELAY_FACTOR, MAX_DELAY_MS));
  }

  /** For the start, the end of a run, and another branch. */
  soon(): void {
    this.#countIn(Math.min(this.#last.tookMs * 4, MAX_GATHERING_MS));
  }

  async answer({ rest = 0 }: LinkBase): Promise<DiffBase> {
    const { endedAt, tookMs } = this.#last;
    const isResting = Math.abs(Date.now() - endedAt) < (tookMs - QUICK_MS) * rest;
    await (isResting ? this.#running : this.#count());
    if (!this.#last.compared) throw nothingToCompare(this.#host.record());
    return this.#last.compared;
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelTimer();
  }

  #countIn(ms: number): void {
    const dueAt = Date.now() + ms;
    if (this.#isStopped || (this.#timer && this.#timer.dueAt <= dueAt)) return;
    this.#cancelTimer();
    this.#timer = { dueAt, cancel: this.#host.after(ms, () => void this.#count()) };
  }

  #cancelTimer(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  /** Resolves once a count that began after this call has been reported. It never rejects. */
  #count(): Promise<void> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      this.#cancelTimer();
      this.#running = this.#countOnce().catch(() => undefined);
      return this.#running;
    });
    return this.#next;
  }

  async #countOnce(): Promise<void> {
    if (this.#isStopped) return;
    const { id, cwd, started_at, launch } = this.#host.record();
    const restored_from = this.#host.restoredFrom;
    const agent = JSON.stringify({ id, cwd, started_at, launch_base: launch?.base, restored_from });
    const startedAt = Date.now();
    const { base, ...counted }: Counted = await this.#host
      .run(["plugin", "changes", agent])
      .then((printed) => JSON.parse(printed) as Counted)
      .catch((error: unknown) => ({ changes: null, changes_unknown: messageOf(error) }));
    const compared = base && counted.checkout ? { folder: counted.checkout, base } : undefined;
    this.#last = { endedAt: Date.now(), tookMs: Math.max(0, Date.now() - startedAt), compared };
    const isStillWanted = !(this.#isStopped as boolean) && cwd === this.#host.record().cwd;
    if (isStillWanted) this.#host.report(counted);
  }
}

export function nothingToCompare({ cwd, changes_unknown }: Readonly<LiveRecord>): RpcError {
  const cause = changes_unknown ? `: ${changes_unknown}` : "";
  return new RpcError("refused", `git finds nothing to compare in ${cwd}${cause}`);
}
