// Keeps the record up to date, in its file and at the daemon.

import type { ReportState } from "./protocol.d.ts";
import { IDLE, statusOf, type Activity } from "./activity.ts";
import { inBackground, type Host, type LiveRecord } from "./host.ts";
import { RecordFile } from "./record-file.ts";

/** With these, a record stays under the daemon's limit of 64 KiB. */
const MAX_TEXT_LENGTH = 256;
const MAX_PATH_LENGTH = 4096;
const MAX_LIST_LENGTH = 32;
/** The daemon makes one shorter line of it. */
const MAX_DETAIL_LENGTH = 1000;

export class Reporter {
  readonly #file: RecordFile;
  readonly #send: (report: ReportState) => void;
  #record: LiveRecord;
  #activity = IDLE;
  #detail?: string;
  #workBeganAt?: number;
  #isStopped = false;

  /** `send` takes each state to the daemon ahead of the file, with the detail that no file may hold. */
  constructor(host: Host, folder: string, first: LiveRecord, send: (report: ReportState) => void) {
    this.#file = new RecordFile(host, folder, first);
    this.#send = send;
    this.#record = first;
  }

  get record(): Readonly<LiveRecord> {
    return this.#record;
  }

  get activity(): Readonly<Activity> {
    return this.#activity;
  }

  /** Merges `details` into the record. */
  update(details: Partial<LiveRecord>): void {
    this.#publish({ ...this.#record, ...details }, this.#detail);
  }

  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  show(activity: Activity, details: Partial<LiveRecord>): void {
    const now = Date.now();
    const before = this.#record;
    const { status, reason, detail } = statusOf(activity);
    const question = activity.dialog?.question.id;
    // A run's age counts from its start, not from each switch between model and tool.
    const isSameState =
      status === before.status && (status === "running" || reason === before.reason);
    const lastRun = this.#lastRunAfter(activity, now);
    const continues = isSameState && question === before.question && lastRun === before.last_run;
    this.#workBeganAt = activity.work ? (this.#workBeganAt ?? now) : undefined;
    this.#activity = activity;
    const record = {
      ...before,
      ...details,
      status,
      reason,
      question,
      status_since: continues ? before.status_since : now,
      tools: activity.work?.tools.map((tool) => tool.name) ?? [],
      embedded: Array.from({ length: activity.subagents }, () => ({ running: true })),
      last_run: lastRun,
    };
    this.#publish(record, detail?.trim().slice(0, MAX_DETAIL_LENGTH).toWellFormed());
  }

  /** Sends the present state to the daemon, as a daemon that has just started needs. */
  report(): void {
    if (!this.#isStopped) this.#send({ record: withinLimits(this.#record), detail: this.#detail });
  }

  /** Resolves to whether the file has the present state. */
  async save(): Promise<boolean> {
    return !this.#isStopped && (await this.#file.write(withinLimits(this.#record)));
  }

  /** Resolves to true if the file was missing or behind, and has been written again. */
  async beat(): Promise<boolean> {
    return !this.#isStopped && (await this.#file.touch());
  }

  /** Stops writing and removes the file. */
  async withdraw(): Promise<void> {
    this.#isStopped = true;
    await this.#file.remove();
  }

  /** The record counts on from an earlier load of the plugin, which the machine knows nothing of. */
  #lastRunAfter({ lastRun }: Activity, now: number): LiveRecord["last_run"] {
    const before = this.#record.last_run;
    if (!lastRun || lastRun.n === this.#activity.lastRun?.n) return before;
    const n = (before?.n ?? 0) + 1;
    return { n, outcome: lastRun.outcome, started_at: this.#workBeganAt, ended_at: now };
  }

  #publish(record: LiveRecord, detail: string | undefined): void {
    const isSame = JSON.stringify(record) === JSON.stringify(this.#record);
    if (isSame && detail === this.#detail) return;
    this.#record = { ...record, rev: (record.rev ?? 0) + 1 };
    this.#detail = detail;
    this.report();
    inBackground(this.save());
  }
}

function withinLimits({ launch, tmux, ...rest }: LiveRecord): LiveRecord {
  // These two come from pictl, and `pictl close` needs every path of the first.
  return { ...(JSON.parse(JSON.stringify(rest, truncateField)) as LiveRecord), launch, tmux };
}

function truncateField(key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_LENGTH);
  if (typeof value !== "string") return value;
  return value.slice(0, key === "cwd" ? MAX_PATH_LENGTH : MAX_TEXT_LENGTH).toWellFormed();
}
