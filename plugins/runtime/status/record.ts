// A record as its file has it, within the daemon's limit. It is pure.

import type { Protocol } from "../protocol.d.ts";
import { byteLength } from "../text/shorten.ts";

/** The file in `live/` in which an agent reports its state. */
export type LiveRecord = Protocol["files"]["record"];

/** The daemon skips anything larger. */
export const MAX_RECORD_BYTES = 64 * 1024;
const MAX_PATH_LENGTH = 4096;
const MAX_TEXT_LENGTH = 256;
const MAX_LIST_LENGTH = 32;
const MAX_EMBEDDED_AGENTS = 200;
const PATH_FIELDS = new Set(["cwd", "session_file"]);

/** What the process has spent. The cost that a session has when it is opened was spent before. */
export function spentBy(record: LiveRecord, previous: LiveRecord): LiveRecord["spent"] {
  if (typeof record.cost !== "number") return previous.spent;
  const isSameSession = record.session_id === previous.session_id;
  const before = isSameSession ? (previous.cost ?? record.cost) : record.cost;
  return (previous.spent ?? 0) + Math.max(0, record.cost - before);
}

export function lineOf(record: LiveRecord): string {
  return `${JSON.stringify(record)}\n`;
}

export function withinLimits(record: LiveRecord): LiveRecord {
  // These two come from pictl, and `pictl close` needs every path of the first.
  const { launch, tmux } = record;
  const fitted = { ...truncated(record), ...(launch && { launch }), ...(tmux && { tmux }) };
  if (byteLength(JSON.stringify(fitted)) < MAX_RECORD_BYTES) return fitted;
  // Only very long paths, or text that is nearly all escapes, get here. The status matters more.
  const embedded = record.embedded?.map(({ running }) => ({ running }));
  return truncated({ ...record, session_file: null, tools: [], embedded });
}

function truncated(record: LiveRecord): LiveRecord {
  return JSON.parse(JSON.stringify(record, truncateField)) as LiveRecord;
}

function truncateField(key: string, value: unknown): unknown {
  if (Array.isArray(value) && key === "embedded") return value.slice(0, MAX_EMBEDDED_AGENTS);
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_LENGTH);
  if (typeof value !== "string") return value;
  const maxLength = PATH_FIELDS.has(key) ? MAX_PATH_LENGTH : MAX_TEXT_LENGTH;
  return value.slice(0, maxLength).toWellFormed();
}
