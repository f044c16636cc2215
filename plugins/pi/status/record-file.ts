// The record on disk. Writes are synchronous, which keeps them in order and lets them run in an
// exit hook. None throws: a full or read-only disk must not trouble Pi.

import { mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { succeeds } from "../../runtime/errors.ts";
import type { LiveRecord } from "./reporter.ts";

/** The daemon skips anything larger. */
export const MAX_RECORD_BYTES = 64 * 1024;
const MAX_PATH_LENGTH = 4096;
const MAX_TEXT_LENGTH = 256;
const MAX_LIST_LENGTH = 32;
const MAX_EMBEDDED_AGENTS = 200;
const PATH_FIELDS = new Set(["cwd", "session_file"]);

export class RecordFile {
  readonly #folder: string;
  readonly #path: string;
  readonly #temporary: string;
  readonly #createdAt = new Date();
  #text = "";
  #isSaved = false;

  constructor(folder: string, { pid, id }: Pick<LiveRecord, "pid" | "id">) {
    this.#folder = folder;
    this.#path = join(folder, `${pid}-${id}.json`);
    this.#temporary = join(folder, `.${pid}-${id}.tmp`);
  }

  write(record: LiveRecord): void {
    this.#text = encode(record);
    this.#save();
  }

  /** The heartbeat. It also repairs a write that failed and a file that was deleted, and then returns true. */
  touch(): boolean {
    const now = new Date();
    const isTouched = this.#isSaved && succeeds(() => utimesSync(this.#path, now, now));
    if (!isTouched) this.#save();
    return !isTouched;
  }

  remove(): void {
    succeeds(() => rmSync(this.#path));
  }

  #save(): void {
    this.#isSaved = succeeds(() => {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.#temporary, this.#text, { mode: 0o600 });
      renameSync(this.#temporary, this.#path);
    });
    if (this.#isSaved) return;
    succeeds(() => rmSync(this.#temporary));
    // The file now has an old status. An old heartbeat, which needs no room, makes that `unknown`.
    succeeds(() => utimesSync(this.#path, this.#createdAt, this.#createdAt));
  }
}

/** The record as its file has it. */
export function withinLimits(record: LiveRecord): LiveRecord {
  return JSON.parse(encode(record)) as LiveRecord;
}

function encode(record: LiveRecord): string {
  const text = `${JSON.stringify(record, truncateField)}\n`;
  if (Buffer.byteLength(text) <= MAX_RECORD_BYTES) return text;
  // Only very long paths, or text that is nearly all escapes, get here. The status matters more.
  const embedded = record.embedded?.map(({ running }) => ({ running }));
  return `${JSON.stringify({ ...record, session_file: null, tools: [], embedded }, truncateField)}\n`;
}

function truncateField(key: string, value: unknown): unknown {
  if (Array.isArray(value) && key === "embedded") return value.slice(0, MAX_EMBEDDED_AGENTS);
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_LENGTH);
  if (typeof value !== "string") return value;
  const maxLength = PATH_FIELDS.has(key) ? MAX_PATH_LENGTH : MAX_TEXT_LENGTH;
  return value.slice(0, maxLength).toWellFormed();
}
