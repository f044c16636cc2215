import { Listeners } from "../listeners.ts";
import type { LastRun, Protocol } from "../protocol.d.ts";
import { describeCheckout } from "./git.ts";
import type { Identity } from "./identity.ts";
import {
  initialState,
  nextState,
  statusOf,
  type StatusState,
  type StatusEvent,
} from "./machine.ts";
import { RecordFile } from "./record-file.ts";

const HEARTBEAT_INTERVAL_MS = 2000;

/** The file in `live/` in which this Pi reports its state. */
export type LiveRecord = Protocol["files"]["record"];

/** What a capability may set. The rest is fixed, or follows from Pi's events. */
export type Details = Partial<
  Omit<LiveRecord, keyof Identity | "status" | "reason" | "status_since" | "tools" | "last_run">
>;

/** Keeps this process's record up to date, from construction until `stop` or exit. */
export class Reporter {
  readonly #file: RecordFile;
  readonly #changed = new Listeners<[record: LiveRecord, previous: LiveRecord]>();
  readonly #heartbeat: NodeJS.Timeout;
  #state: StatusState;
  #record: LiveRecord;
  #isStopped = false;

  constructor(folder: string, fixed: Identity & Details, lastRun?: LastRun) {
    const cwd = process.cwd();
    this.#state = initialState(lastRun);
    this.#record = {
      ...fixed,
      ...statusOf(this.#state),
      status_since: Date.now(),
      last_run: lastRun,
      cwd,
      ...describeCheckout(cwd),
    };
    this.#file = new RecordFile(folder, fixed);
    this.#file.write(this.#record);
    this.#heartbeat = setInterval(() => this.#onHeartbeat(), HEARTBEAT_INTERVAL_MS).unref();
    // Not `session_shutdown`: Pi skips it when its pane is killed, and may work on after it.
    process.on("exit", this.withdraw);
  }

  get record(): Readonly<LiveRecord> {
    return this.#record;
  }

  /** Merges `details` into the record, and writes it if that changed anything. */
  update(details: Details): void {
    this.#publish({ ...this.#record, ...details });
  }

  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  apply(event: StatusEvent, details: Details = {}): void {
    const now = Date.now();
    const before = this.#record;
    this.#state = nextState(this.#state, event, now);
    const { status, reason } = statusOf(this.#state);
    // A run's age counts from its start, not from each switch between model and tool.
    const continues =
      status === before.status && (status === "running" || reason === before.reason);
    this.#publish({
      ...before,
      ...details,
      status,
      reason,
      status_since: continues ? before.status_since : now,
      tools: this.#state.tools.map((tool) => tool.name),
      last_run: this.#state.lastRun,
    });
  }

  /** Calls `listener` after each write. Returns a function that removes it. */
  onChange(listener: (record: LiveRecord, previous: LiveRecord) => unknown): () => void {
    return this.#changed.add(listener);
  }

  forgetListeners(): void {
    this.#changed.clear();
  }

  /** Stops writing and leaves the file. */
  stop(): void {
    this.#isStopped = true;
    clearInterval(this.#heartbeat);
    process.off("exit", this.withdraw);
  }

  /** Stops writing and removes the file. */
  readonly withdraw = (): void => {
    this.stop();
    this.#file.remove();
  };

  #onHeartbeat(): void {
    // Pi has no event for a branch switched in another terminal.
    this.update(describeCheckout(this.#record.cwd));
    this.#file.touch();
  }

  #publish(record: LiveRecord): void {
    const previous = this.#record;
    this.#record = record;
    if (this.#isStopped) return;
    const hasChanged = this.#file.write(record);
    if (hasChanged) this.#changed.emit(record, previous);
  }
}
