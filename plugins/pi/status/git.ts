// Reads git's own files, so that Pi's start does not wait for git.

import { basename, dirname, join, resolve } from "node:path";
import { firstLineOf, firstThatExists } from "../user-files/index.ts";

const SHORT_COMMIT_LENGTH = 7;

/** The project that a folder belongs to. */
export interface Checkout {
  /** The name of the repository's top folder, else of the folder itself. */
  project: string;
  /** The name of the main repository, also in a linked worktree. */
  repo: string | null;
  /** The branch, or the start of the commit id when detached. Absent if only git can read it. */
  branch?: string | null;
}

interface Found extends Checkout {
  /** The file that changes with the branch. Outside a checkout, it is the `.git` that `git init` would make. */
  head: string;
}

/** Rejects if the folder does not answer. */
export async function describeCheckout(cwd: string): Promise<Found> {
  let marks = foldersUpFrom(cwd).flatMap((top) => [join(top, ".git/HEAD"), join(top, ".git")]);
  for (;;) {
    const mark = await firstThatExists(marks);
    if (!mark) return { ...plainFolder(cwd), head: join(cwd, ".git") };
    const checkout = await (basename(mark) === "HEAD" ? readOrdinary(mark) : readLinked(mark));
    if (checkout) return checkout;
    marks = marks.slice(marks.indexOf(mark) + 1);
  }
}

/** Rejects if the folder does not answer. */
export async function isInLinkedWorktree(cwd: string): Promise<boolean> {
  const dotGit = await firstThatExists(foldersUpFrom(cwd).map((top) => join(top, ".git")));
  const gitDir = dotGit && (await gitDirNamedIn(dotGit));
  return !!gitDir && (await mainRepository(gitDir)) !== undefined;
}

/** What is said of a folder that is not known to be in a checkout. */
export function plainFolder(folder: string): Checkout {
  return { project: nameOf(folder), repo: null, branch: null };
}

function foldersUpFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

function nameOf(folder: string): string {
  return basename(folder) || folder;
}

async function readOrdinary(head: string): Promise<Found> {
  const project = nameOf(dirname(dirname(head)));
  return { head, project, repo: project, ...branchIn(await firstLineOf(head)) };
}

/** In a linked worktree or a submodule, .git is a file that names the real folder. */
async function readLinked(dotGit: string): Promise<Found | undefined> {
  const gitDir = await gitDirNamedIn(dotGit);
  if (!gitDir) return undefined;
  const head = join(gitDir, "HEAD");
  const line = await firstLineOf(head);
  if (!line) return undefined;
  const project = nameOf(dirname(dotGit));
  return { head, project, repo: (await mainRepository(gitDir)) ?? project, ...branchIn(line) };
}

async function gitDirNamedIn(dotGit: string): Promise<string | undefined> {
  const named = /^gitdir: (.+)$/s.exec(await firstLineOf(dotGit))?.[1];
  return named && resolve(dirname(dotGit), named);
}

/** Returns nothing for a submodule, which is a repository of its own. */
async function mainRepository(gitDir: string): Promise<string | undefined> {
  const pointer = await firstLineOf(join(gitDir, "commondir"));
  if (!pointer) return undefined;
  const common = resolve(gitDir, pointer);
  // It is such as `shop/.git`, `shop/.bare` or `shop.git`.
  return basename(common).startsWith(".") ? nameOf(dirname(common)) : basename(common, ".git");
}

function branchIn(head: string): Pick<Checkout, "branch"> {
  if (/^[0-9a-f]{40,64}$/.test(head)) return { branch: head.slice(0, SHORT_COMMIT_LENGTH) };
  const branch = /^ref: refs\/heads\/(.+)$/.exec(head)?.[1] ?? null;
  // A reftable repository keeps this placeholder in HEAD, and the real name in a binary table.
  return branch === ".invalid" ? {} : { branch };
}
