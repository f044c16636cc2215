// Decides when an agent's changes are counted. `pictl plugin changes` does the counting.

import { inBackground, swallow } from "../error-log.ts";
import { messageOf, RpcError } from "../errors.ts";
import { outputOf, type AgentHost } from "../host.ts";
import type { DiffBase, LinkBase } from "../protocol.d.ts";
import type { LiveRecord } from "./record.ts";
import type { Reporter } from "./reporter.ts";

/** The wait is longer than the command's own limit, which gives a better reason. */
const COUNT_TIMEOUT_MS = 35_000;
/** A count that costs more, as in a checkout of 50,000 files, is made only for someone who waits or looks. */
const CHEAP_MS = 150;
/** Counts that nobody waits for take about a hundredth of a core. */
const REST_FACTOR = 100;
/** One count that was very slow, or ran out of time, must not hide the changes for long. */
const MAX_REST_MS = 60_000;
/** An open screen asks more often than this. */
const LOOKED_AT_MS = 15_000;
/** Someone who has waited for a run asks within this time, and one count then serves both. */
const GATHERING_MS = 100;

/** What `pictl plugin changes` prints. */
export interface Counted extends Pick<
  LiveRecord,
  "project" | "repo" | "branch" | "checkout" | "in_worktree" | "changes" | "changes_unknown"
> {
  /** The commit that the changes were counted against. */
  base?: string | null;
  /** A file that changes when another branch is checked out. */
  head_file?: string | null;
  /** The processor time that the count took. */
  cost_ms?: number;
}

export interface CounterParts {
  host: Pick<AgentHost, "run" | "after">;
  /** The program to run as `pictl`. */
  pictl: string;
  reporter: Pick<Reporter, "record">;
  /** The agent whose place this one has taken. */
  restoredFrom?: string;
  /** If the command has failed, this has only the keys of the count. */
  report(counted: Omit<Counted, "base" | "cost_ms">): void;
}

export class ChangeCounter {
  readonly #parts: CounterParts;
  #last: { endedAt: number; costMs: number; compared?: DiffBase } = { endedAt: 0, costMs: 0 };
  #timer?: { dueAt: number; cancel: () => void };
  /** The count that is under way, or else the last one. */
  #running: Promise<void> = Promise.resolve();
  /** The count that begins after that. */
  #next?: Promise<void>;
  /** A run has ended since the last count began. */
  #hasRunEnded = false;
  #lookedAt = 0;
  #isStopped = false;

  constructor(parts: CounterParts) {
    this.#parts = parts;
  }

  afterTool(): void {
    const { costMs } = this.#last;
    if (costMs <= CHEAP_MS) this.#countIn(this.#isLookedAt ? GATHERING_MS : costMs * REST_FACTOR);
  }

  afterRun(): void {
    this.#hasRunEnded = true;
    if (this.#last.costMs <= CHEAP_MS || this.#isLookedAt) this.#countIn(GATHERING_MS);
  }

  /** Call at the start, and for another folder or branch. */
  afterMove(): void {
    this.#countIn(0);
  }

  async answer({ only_looks }: LinkBase): Promise<DiffBase> {
    const { endedAt, costMs } = this.#last;
    const restMs = Math.min((costMs - CHEAP_MS) * REST_FACTOR, MAX_REST_MS);
    const isResting = Math.abs(Date.now() - endedAt) < restMs;
    if (only_looks) this.#lookedAt = Date.now();
    await (only_looks && isResting && !this.#hasRunEnded ? this.#running : this.#count());
    if (!this.#last.compared) throw nothingToCompare(this.#parts.reporter.record);
    return this.#last.compared;
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelTimer();
  }

  get #isLookedAt(): boolean {
    return Date.now() - this.#lookedAt < LOOKED_AT_MS;
  }

  #countIn(ms: number): void {
    const dueAt = Date.now() + ms;
    if (this.#isStopped || (this.#timer && this.#timer.dueAt <= dueAt)) return;
    this.#cancelTimer();
    const cancel = this.#parts.host.after(ms, () => inBackground("changes", this.#count()));
    this.#timer = { dueAt, cancel };
  }

  #cancelTimer(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  /** Resolves once a count that began after this call has been reported. */
  #count(): Promise<void> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      this.#hasRunEnded = false;
      this.#cancelTimer();
      this.#running = this.#countOnce().catch(swallow("changes"));
      return this.#running;
    });
    return this.#next;
  }

  async #countOnce(): Promise<void> {
    if (this.#isStopped) return;
    const { host, pictl, reporter, restoredFrom: restored_from } = this.#parts;
    const { id, cwd, started_at, launch } = reporter.record;
    const agent = JSON.stringify({ id, cwd, started_at, launch_base: launch?.base, restored_from });
    const options = { cwd: "/", timeoutMs: COUNT_TIMEOUT_MS };
    const outcome: Counted = await outputOf(host, [pictl, "plugin", "changes", agent], options)
      .then((printed) => JSON.parse(printed) as Counted)
      .catch((error: unknown) => ({ changes: null, changes_unknown: messageOf(error) }));
    const { base, cost_ms = 0, ...counted } = outcome;
    const compared = base && counted.checkout ? { folder: counted.checkout, base } : undefined;
    this.#last = { endedAt: Date.now(), costMs: cost_ms, compared };
    const isStillWanted = !(this.#isStopped as boolean) && cwd === reporter.record.cwd;
    if (isStillWanted) this.#parts.report(counted);
  }
}

export function nothingToCompare({ cwd, changes_unknown }: Readonly<LiveRecord>): RpcError {
  const cause = changes_unknown ? `: ${changes_unknown}` : "";
  return new RpcError("refused", `git finds nothing to compare in ${cwd}${cause}`);
}
