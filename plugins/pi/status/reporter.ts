import { Listeners } from "../listeners.ts";
import type { Protocol, ReportState } from "../../runtime/protocol.d.ts";
import { plainFolder } from "./git.ts";
import type { Identity } from "./identity.ts";
import {
  blockingDialog,
  detailOf,
  initialState,
  nextState,
  statusOf,
  type StatusState,
  type StatusEvent,
} from "./machine.ts";
import { RecordFile, withinLimits } from "./record-file.ts";

const HEARTBEAT_INTERVAL_MS = 2000;
/** The daemon makes one shorter line of it. */
const MAX_DETAIL_LENGTH = 1000;

/** The file in `live/` in which this Pi reports its state. */
export type LiveRecord = Protocol["files"]["record"];

/** What a capability may set. The rest is fixed, or follows from Pi's events. */
export type Details = Partial<
  Omit<
    LiveRecord,
    | keyof Identity
    | "rev"
    | "status"
    | "reason"
    | "status_since"
    | "question"
    | "tools"
    | "last_run"
  >
>;

/** What one reporter hands to the next, when an upgrade replaces it. */
export type Counters = Pick<LiveRecord, "rev" | "last_run">;

/** Keeps this process's record up to date, from construction until `stop` or exit. */
export class Reporter {
  readonly #file: RecordFile;
  readonly #send: (report: ReportState) => void;
  readonly #changed = new Listeners<[record: LiveRecord, previous: LiveRecord]>();
  readonly #heartbeatListeners = new Listeners<[]>();
  readonly #heartbeat: NodeJS.Timeout;
  #state: StatusState;
  #record: LiveRecord;
  #detail?: string;
  #isStopped = false;

  /** `send` takes each state to the daemon ahead of the file, with the detail that no file may hold. */
  constructor(
    folder: string,
    fixed: Identity & Details,
    send: (report: ReportState) => void,
    counters: Counters = {},
  ) {
    const cwd = process.cwd();
    this.#send = send;
    this.#state = initialState(counters.last_run ?? undefined);
    this.#record = {
      ...fixed,
      ...statusOf(this.#state),
      rev: (counters.rev ?? 0) + 1,
      status_since: Date.now(),
      tools: [],
      last_run: counters.last_run,
      cwd,
      ...plainFolder(cwd),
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
    const question = blockingDialog(this.#state)?.id;
    // A run's age counts from its start, not from each switch between model and tool.
    const isSameState =
      status === before.status && (status === "running" || reason === before.reason);
    const continues = isSameState && question === before.question;
    this.#publish({
      ...before,
      ...details,
      status,
      reason,
      question,
      status_since: continues ? before.status_since : now,
      tools: this.#state.tools.map((tool) => tool.name),
      last_run: this.#state.lastRun,
    });
  }

  /** Calls `listener` after each write. Returns a function that removes it. */
  onChange(listener: (record: LiveRecord, previous: LiveRecord) => unknown): () => void {
    return this.#changed.add(listener);
  }

  /** For what Pi has no event for. */
  onHeartbeat(listener: () => unknown): void {
    this.#heartbeatListeners.add(listener);
  }

  /** Sends the present state to the daemon, as a daemon that has just started needs. */
  report(): void {
    if (!this.#isStopped) this.#send({ record: withinLimits(this.#record), detail: this.#detail });
  }

  forgetListeners(): void {
    this.#heartbeatListeners.clear();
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
    this.#heartbeatListeners.emit();
    const wasWrittenAgain = this.#file.touch();
    // The daemon forgets the detail of a record that was deleted.
    if (wasWrittenAgain) this.report();
  }

  #publish(record: LiveRecord): void {
    const previous = this.#record;
    const detail = detailOf(this.#state)?.trim().slice(0, MAX_DETAIL_LENGTH).toWellFormed();
    // They are compared as they are written, where a key that is undefined is absent.
    const isSame = detail === this.#detail && JSON.stringify(record) === JSON.stringify(previous);
    if (this.#isStopped || isSame) return;
    this.#record = { ...record, rev: (previous.rev ?? 0) + 1 };
    this.#detail = detail;
    this.report();
    this.#file.write(this.#record);
    this.#changed.emit(this.#record, previous);
  }
}
