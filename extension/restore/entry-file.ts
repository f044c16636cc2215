// This Pi's restore entry on disk. It needs no daemon, and never throws.

import { createHash } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { RestoreEntry } from "../protocol.d.ts";
import { succeeds } from "../status/record-file.ts";

/** What has been written. It outlives reloads and changes of session. */
export interface Written {
  path?: string;
  /** The entry without its time. */
  content?: string;
}

/** Named after the session, so that a conversation's new entry takes the place of its old one. */
export function writeEntry(
  folder: string,
  written: Written,
  entry: Omit<RestoreEntry, "saved_at">,
): void {
  const key = createHash("sha256").update(entry.session_file).digest("hex").slice(0, 16);
  const path = join(folder, `${key}.json`);
  const content = JSON.stringify(entry);
  if (written.content === content && isWrittenBy(path, entry.instance)) return;
  if (!succeeds(() => replaceFile(path, `${JSON.stringify({ ...entry, saved_at: Date.now() })}\n`)))
    return;
  if (written.path !== path) removeEntry(written, entry.instance);
  Object.assign(written, { path, content });
}

export function removeEntry(written: Written, instance: string): void {
  const { path } = written;
  written.path = written.content = undefined;
  // Another Pi may have opened the session since.
  if (!path || !isWrittenBy(path, instance)) return;
  succeeds(() => {
    rmSync(path);
    rmSync(path.replace(/\.json$/, ".note"), { force: true });
    sync(dirname(path));
  });
}

/** Whole or not at all, also after a power cut. */
export function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.tmp`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.tmp`, path);
  sync(dirname(path));
}

function isWrittenBy(path: string, instance: string): boolean {
  try {
    return (JSON.parse(readFileSync(path, "utf8")) as RestoreEntry).instance === instance;
  } catch {
    return false;
  }
}

function sync(folder: string): void {
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
