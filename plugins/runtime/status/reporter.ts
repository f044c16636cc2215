// Keeps an agent's record up to date, in its file and at the daemon.

import type { Daemon } from "../daemon/daemon.ts";
import { errors, inBackground, swallow } from "../error-log.ts";
import { Listeners } from "../events/listeners.ts";
import type { AgentHost } from "../host.ts";
import { IDLE, statusOf, type AnyActivity } from "./activity.ts";
import { RecordFile, type RecordPaths } from "./record-file.ts";
import { lineOf, spentBy, withinLimits, type LiveRecord } from "./record.ts";

const HEARTBEAT_INTERVAL_MS = 2000;
/** Each beat wakes the agent, so an idle one beats less often. Its row still outlasts a missed beat. */
const IDLE_HEARTBEAT_INTERVAL_MS = 5000;
/** An agent is idle if it is known to do no work, and its record has not changed for this long. */
const IDLE_AFTER_MS = 10_000;
const REGISTER_INTERVAL_MS = 5000;
/** The daemon makes one shorter line of a detail. */
const MAX_DETAIL_LENGTH = 1000;
/** A signal ends the run a moment before the agent. */
export const ABORT_DELAY_MS = 2000;

type FromActivity = "status" | "reason" | "status_since" | "question" | "tools" | "last_run";

/** What an adapter may set. The rest is fixed, or follows from the activity. */
export type Details = Partial<Omit<LiveRecord, "v" | "id" | "rev" | "spent" | FromActivity>>;

export class Reporter {
  /** Called before each heartbeat. If it throws, that is left out, so the row turns `unknown` rather than wrong. */
  vouch?: () => void;
  protected readonly paths: RecordPaths;
  readonly #host: AgentHost;
  readonly #daemon: Daemon;
  readonly #file: RecordFile;
  readonly #changed = new Listeners<[record: LiveRecord, previous: LiveRecord]>();
  readonly #beaten = new Listeners<[]>();
  #record: LiveRecord;
  #activity: AnyActivity = IDLE;
  #detail?: string;
  #workBeganAt?: number;
  #changedAt: number;
  #touching?: Promise<void>;
  #cancelHeartbeat?: () => void;
  #cancelRegistering?: () => void;
  #isStopped = false;

  /** `folder` is `live/`. The file appears with the first change, or with `save`. */
  constructor(host: AgentHost, daemon: Daemon, folder: string, first: LiveRecord) {
    const name = `${first.pid}-${first.id}`;
    this.#host = host;
    this.#daemon = daemon;
    this.paths = {
      live: `${folder}/${name}.json`,
      temporary: `${folder}/.${name}.tmp`,
      ended: `${folder}/../state/ended/${name}.json`,
    };
    this.#file = new RecordFile(host, this.paths);
    this.#record = first;
    this.#changedAt = host.now();
    this.#beatLater();
  }

  get record(): Readonly<LiveRecord> {
    return this.#record;
  }

  get activity(): Readonly<AnyActivity> {
    return this.#activity;
  }

  /** Merges `details` into the record, and writes it if that changed anything. */
  update(details: Details): void {
    this.#publish({ ...this.#record, ...details }, this.#detail);
  }

  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  show(activity: AnyActivity, details: Details = {}): void {
    const now = Date.now();
    const before = this.#record;
    const { status, reason, detail } = statusOf(activity);
    const question = activity.dialog?.question.id;
    const last_run = this.#lastRunAfter(activity, now);
    // A run's age counts from its start, not from each switch between model and tool.
    const isSameState =
      status === before.status && (status === "running" || reason === before.reason);
    const isAfterRun = last_run !== before.last_run && !activity.dialog;
    const isSameQuestion = question === before.question || activity.dialog?.isLaterPart;
    const continues = isSameState && isSameQuestion && !isAfterRun;
    const status_since = continues ? before.status_since : now;
    const tools = activity.work?.tools.map((tool) => tool.name) ?? [];
    this.#workBeganAt = activity.work ? (this.#workBeganAt ?? now) : undefined;
    this.#activity = activity;
    this.#publish(
      { ...before, ...details, status, reason, question, status_since, tools, last_run },
      detail?.trim().slice(0, MAX_DETAIL_LENGTH).toWellFormed(),
    );
  }

  /** Calls `listener` after each write. Returns a function that removes it. */
  onChange(listener: (record: LiveRecord, previous: LiveRecord) => unknown): () => void {
    return this.#changed.add(listener);
  }

  /** Calls `listener` with each heartbeat, for what the agent has no event for. */
  onHeartbeat(listener: () => unknown): void {
    this.#beaten.add(listener);
  }

  forgetListeners(): void {
    this.#beaten.clear();
    this.#changed.clear();
  }

  /** Makes each new connection this agent's link, and sends the state and the errors over it. */
  useEachConnection(): void {
    const { id, agent } = this.#record;
    errors.log.send = (error) => this.#daemon.notify("link.log", { id, agent, error });
    this.#daemon.onConnect(() => this.#introduce());
  }

  /** Gives whether the file has the present state. */
  async save(): Promise<boolean> {
    return !this.#isStopped && this.#file.write(lineOf(withinLimits(this.#record)));
  }

  /** Resolves once the file has a new heartbeat, or could not be given one. On a disk that hangs, no calls pile up. */
  touch(): Promise<void> {
    if (this.#isStopped) return Promise.resolve();
    this.#touching ??= this.#file.touch().then((wasRepaired) => {
      this.#touching = undefined;
      // The daemon has no link and no detail for a record that it could not find.
      if (wasRepaired) this.#introduce();
    });
    return this.#touching;
  }

  /** Stops writing, and leaves the file. */
  stop(): void {
    this.#isStopped = true;
    this.#cancelHeartbeat?.();
  }

  /** Says why the agent is about to end. The first cause counts, since a close may be carried out by a signal. */
  noteExit({ isOnPurpose }: { isOnPurpose: boolean }): void {
    const { exit, status, reason, last_run } = this.#record;
    if (exit) return;
    const at = Date.now();
    const isJustAborted =
      last_run?.outcome === "aborted" && at - last_run.ended_at < ABORT_DELAY_MS;
    const mid_run = status === "running" || reason === "dialog" || (isJustAborted && !isOnPurpose);
    this.update({ exit: { at, on_purpose: isOnPurpose, mid_run } });
  }

  /** Stops writing, and removes the file. That of an agent which is ending is left for the history. */
  withdraw(): Promise<void> {
    this.stop();
    return this.#file.remove({ hasEnded: Boolean(this.#record.exit) });
  }

  #introduce(): void {
    if (this.#isStopped) return;
    this.#register();
    this.#send(withinLimits(this.#record));
    errors.log.flush();
  }

  #register(): void {
    this.#cancelRegistering?.();
    if (!this.#daemon.connected) return;
    const { id } = this.#record;
    this.#daemon.request("link.register", { id }, { background: true }).catch((error: unknown) => {
      swallow("link.register")(error);
      // The record may not have been written yet, as on a full disk.
      this.#cancelRegistering = this.#host.after(REGISTER_INTERVAL_MS, () => this.#register());
    });
  }

  get #isIdle(): boolean {
    const isSettled = !this.#activity.work && this.#record.status !== "unknown";
    return isSettled && this.#host.now() - this.#changedAt > IDLE_AFTER_MS;
  }

  #beatLater(): void {
    const intervalMs = this.#isIdle ? IDLE_HEARTBEAT_INTERVAL_MS : HEARTBEAT_INTERVAL_MS;
    this.#cancelHeartbeat = this.#host.after(intervalMs, () => {
      if (this.#isStopped) return;
      this.#beatLater();
      inBackground("heartbeat", this.#beat());
    });
  }

  async #beat(): Promise<void> {
    this.vouch?.();
    this.#beaten.emit();
    await this.touch();
  }

  /** The record counts on from an earlier load of the plugin, which the status machine knows nothing of. */
  #lastRunAfter({ lastRun }: AnyActivity, now: number): LiveRecord["last_run"] {
    const before = this.#record.last_run;
    if (!lastRun || lastRun.isOld || lastRun.n === this.#activity.lastRun?.n) return before;
    const { outcome, started_at = this.#workBeganAt } = lastRun;
    return { n: (before?.n ?? 0) + 1, outcome, started_at, ended_at: now };
  }

  #publish(record: LiveRecord, detail: string | undefined): void {
    const previous = this.#record;
    // They are compared as they are written, where a key that is undefined is absent.
    const isSame = detail === this.#detail && JSON.stringify(record) === JSON.stringify(previous);
    if (this.#isStopped || isSame) return;
    this.#record = { ...record, rev: (previous.rev ?? 0) + 1, spent: spentBy(record, previous) };
    this.#detail = detail;
    this.#changedAt = this.#host.now();
    const fitted = withinLimits(this.#record);
    this.#send(fitted);
    inBackground("record", this.#file.write(lineOf(fitted)));
    this.#changed.emit(this.#record, previous);
  }

  /** The daemon gets each state ahead of the file, with the detail that no file may hold. */
  #send(record: LiveRecord): void {
    this.#daemon.notify("instances.report", { record, detail: this.#detail });
  }
}
