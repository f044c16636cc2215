// Reads git's own files: a subprocess would be too costly to repeat on every heartbeat.

import { closeSync, constants, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_FILE_BYTES = 4096;
const SHORT_COMMIT_LENGTH = 7;

/** The project that a folder belongs to. */
export interface Checkout {
  /** The name of the repository's top folder, else of the folder itself. */
  project: string;
  /** The name of the main repository, also in a linked worktree. */
  repo: string | null;
  /** The branch, or the start of the commit id when detached. */
  branch: string | null;
}

export function describeCheckout(cwd: string): Checkout {
  for (let folder = cwd; ; folder = dirname(folder)) {
    const checkout = readCheckout(folder);
    if (checkout) return checkout;
    if (folder === dirname(folder)) return { project: nameOf(cwd), repo: null, branch: null };
  }
}

function nameOf(folder: string): string {
  return basename(folder) || folder;
}

/** Returns nothing unless `folder` is the top of a checkout. */
function readCheckout(folder: string): Checkout | undefined {
  try {
    const dotGit = join(folder, ".git");
    const stats = statSync(dotGit, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const project = nameOf(folder);
    const branchIn = (gitDir: string) => parseHead(readSmallFile(resolve(folder, gitDir, "HEAD")));
    if (stats.isDirectory()) return { project, repo: project, branch: branchIn(dotGit) };
    // In a linked worktree or a submodule, .git is a file that names the real folder.
    const gitDir = /^gitdir: (.+)$/s.exec(readSmallFile(dotGit))?.[1];
    if (!gitDir) return undefined;
    return {
      project,
      repo: mainRepository(resolve(folder, gitDir)) ?? project,
      branch: branchIn(gitDir),
    };
  } catch {
    return undefined;
  }
}

/** Returns nothing for a submodule, which is a repository of its own. */
function mainRepository(gitDir: string): string | undefined {
  const pointer = join(gitDir, "commondir");
  if (!existsSync(pointer)) return undefined;
  const common = resolve(gitDir, readSmallFile(pointer));
  // It is such as `shop/.git`, `shop/.bare` or `shop.git`.
  return basename(common).startsWith(".") ? nameOf(dirname(common)) : basename(common, ".git");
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
