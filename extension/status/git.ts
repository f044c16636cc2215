// Reads git's own files: a subprocess would be too costly to repeat on every heartbeat.

import { closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_FILE_BYTES = 4096;
const SHORT_COMMIT_LENGTH = 7;

/** The project that a folder belongs to. */
export interface Checkout {
  /** The name of the repository's top folder, else of the folder itself. */
  project: string;
  /** The branch, or the start of the commit id when detached. */
  branch: string | null;
}

export function describeCheckout(cwd: string): Checkout {
  for (let folder = cwd; ; folder = dirname(folder)) {
    const head = readHead(folder);
    if (head !== undefined) return { project: nameOf(folder), branch: parseHead(head) };
    if (folder === dirname(folder)) return { project: nameOf(cwd), branch: null };
  }
}

function nameOf(folder: string): string {
  return basename(folder) || folder;
}

function readHead(folder: string): string | undefined {
  try {
    const dotGit = join(folder, ".git");
    const stats = statSync(dotGit, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isDirectory()) return readSmallFile(join(dotGit, "HEAD"));
    // In a linked worktree or a submodule, .git is a file that names the real folder.
    const gitDir = /^gitdir: (.+)$/s.exec(readSmallFile(dotGit))?.[1];
    return gitDir && readSmallFile(resolve(folder, gitDir, "HEAD"));
  } catch {
    return undefined;
  }
}

function parseHead(head: string): string | null {
  if (/^[0-9a-f]{40,64}$/.test(head)) return head.slice(0, SHORT_COMMIT_LENGTH);
  const branch = /^ref: refs\/heads\/(.+)$/.exec(head)?.[1];
  // A reftable repository keeps this placeholder in HEAD, and the real name in a binary table.
  return branch === undefined || branch === ".invalid" ? null : branch;
}

function readSmallFile(path: string): string {
  // Non-blocking, so that a named pipe in the file's place cannot freeze Pi.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);
    const length = readSync(file, buffer);
    return buffer.toString("utf8", 0, length).trimEnd();
  } finally {
    closeSync(file);
  }
}
