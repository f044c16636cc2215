// Reads the other Pis' records, for when the daemon cannot be asked.

import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { swallow } from "../../runtime/error-log.ts";
import { succeeds } from "../../runtime/errors.ts";
import type { Holder } from "../../runtime/protocol.d.ts";
import { MAX_RECORD_BYTES, type LiveRecord } from "../../runtime/status/record.ts";
import type { Core } from "../core.ts";
import { readJson } from "../storage/files.ts";
import { realPath } from "../user-files/index.ts";

/** The other Pi that has `file` open, if there is one. */
export async function holderInRecords(
  { home, id, reporter }: Core,
  file: string,
): Promise<Holder | undefined> {
  const real = await realPath(file);
  const names = [basename(file), basename(real)];
  // Signal 0 only asks whether the process exists.
  const isOtherPi = (record: LiveRecord) =>
    record.id !== id && succeeds(() => process.kill(record.pid, 0));
  const records = await reporter.homeGuard
    .whenItAnswers(() => readRecords(home.live))
    .catch(swallow("claim"));
  for (const record of records?.filter(isOtherPi) ?? []) {
    // Files of other names are not looked at, so another project's lost mount costs no time.
    for (const path of sessionFilesIn(record).filter((path) => names.includes(basename(path)))) {
      const isSame = (await realPath(path)) === real;
      if (isSame) return { id: record.id, pid: record.pid, opening: false };
    }
  }
  return undefined;
}

function sessionFilesIn(record: LiveRecord): string[] {
  const embedded = Array.isArray(record.embedded) ? record.embedded : [];
  const sessions: ({ session_file?: unknown } | null)[] = [record, ...embedded];
  return sessions
    .map((session) => session?.session_file)
    .filter((path) => typeof path === "string");
}

/** One at a time, so that a hang takes only one thread. */
async function readRecords(folder: string): Promise<LiveRecord[]> {
  const records: LiveRecord[] = [];
  for (const path of (await readdir(folder)).map((name) => join(folder, name))) {
    const stats = await stat(path).catch(() => undefined);
    if (!stats?.isFile() || stats.size > MAX_RECORD_BYTES) continue;
    const record = (await readJson(path)) as LiveRecord | undefined;
    if (typeof record?.session_file === "string") records.push(record);
  }
  return records;
}
