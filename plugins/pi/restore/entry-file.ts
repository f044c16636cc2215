// This Pi's restore entry on disk. It needs no daemon, and never fails. Make one call at a time.

import { createHash } from "node:crypto";
import { copyFile, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { nodeFiles } from "../../node/files.ts";
import { swallow } from "../../runtime/error-log.ts";
import type { InstanceId, RestoreEntry } from "../../runtime/protocol.d.ts";
import type { LiveRecord } from "../../runtime/status/record.ts";
import { readJson, replaceFile, syncFolder } from "../storage/files.ts";
import type { Home } from "../storage/paths.ts";

const KEY_LENGTH = 16;

/** An entry without the time of its writing. */
export type EntryContent = Omit<RestoreEntry, "saved_at">;

/** What this process wrote last. Both keys are absent while it has no entry. */
export interface LastWrite {
  path?: string;
  entry?: EntryContent;
}

/** The file is named after the session, so that a session's new entry replaces its old one. */
export async function writeEntry(
  home: Pick<Home, "state" | "live">,
  last: LastWrite,
  entry: EntryContent,
  { hasWorked }: { hasWorked: boolean },
): Promise<void> {
  const key = createHash("sha256").update(entry.session_file).digest("hex").slice(0, KEY_LENGTH);
  const path = join(home.state, "restore", `${key}.json`);
  const stored = await readEntry(path);
  if (isDeepStrictEqual(last.entry, entry) && stored?.instance === entry.instance) return;
  const isOwn = stored?.v !== 1 || [entry.instance, entry.restored_from].includes(stored.instance);
  // A Pi that only looks at a session, or shares it with a live one, leaves its entry alone.
  if (!isOwn && (!hasWorked || (await isStillOpen(home.live, stored)))) {
    return removeEntry(last, entry.instance);
  }

  const text = `${JSON.stringify({ ...entry, saved_at: Date.now() })}\n`;
  try {
    if (stored?.v !== 1) await keepUnreadable(path);
    await replaceFile(path, text);
  } catch (error) {
    // The last entry stays, and the next save tries again.
    swallow("restore entry")(error);
    return;
  }
  if (last.path !== path) await removeEntry(last, entry.instance);
  last.path = path;
  last.entry = entry;
}

/** Also removes the note that the daemon keeps beside the entry. */
export async function removeEntry(last: LastWrite, instance: InstanceId): Promise<void> {
  const { path } = last;
  last.path = undefined;
  last.entry = undefined;
  // Another Pi may have opened the session since.
  if (!path || (await readEntry(path))?.instance !== instance) return;
  try {
    await rm(path);
    await rm(path.replace(/\.json$/, ".note"), { force: true });
    await syncFolder(dirname(path));
  } catch (error) {
    swallow("restore entry")(error);
  }
}

/** A running Pi needs its entry. One that is damaged, or from a later release, is kept beside it. */
async function keepUnreadable(path: string): Promise<void> {
  if (await nodeFiles.exists(path)) await copyFile(path, `${path}.unreadable`);
}

/** The daemon removes the record of a Pi that has died, and a pid would mean nothing across a sandbox. */
async function isStillOpen(
  live: string,
  { instance, session_file }: RestoreEntry,
): Promise<boolean> {
  const name = (await readdir(live)).find((name) => name.endsWith(`-${instance}.json`));
  const record = name && ((await readJson(join(live, name))) as Partial<LiveRecord> | undefined);
  return Boolean(record && record.session_file === session_file);
}

async function readEntry(path: string): Promise<RestoreEntry | undefined> {
  return (await readJson(path)) as RestoreEntry | undefined;
}
