// Has git count what differs from the base. Only commands that take no lock are used: `git diff`
// and `git status` refresh the index, and would make the user's own commit fail meanwhile.
// The plugins of other agents use this file too, and one of them has no Node.

import type { Changes, DiffBase } from "../protocol.d.ts";

/** More than this is a folder that should have been ignored, and is not counted. */
const MAX_UNTRACKED_FILES = 1000;
const USUAL_DEFAULT_BRANCHES = ["main", "master", "trunk"];
/** A repository's own settings could otherwise start a file monitor. */
const GIT_OPTIONS = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"];

/** Resolves to the output of git. If git fails, the error has its `exitCode`. */
export type RunGit = (args: string[]) => Promise<string>;

/** In a repository without commits, this is the empty tree. */
export async function headOf(run: RunGit, cwd: string): Promise<string> {
  const head = await git(run, cwd, "rev-parse", "--verify", "--quiet", "HEAD").catch(() => "");
  return (head || (await git(run, cwd, "hash-object", "-t", "tree", "/dev/null"))).trim();
}

/**
 * Rejects outside a checkout. `startingHead` is the base on the default branch.
 * `launchBase` is the branch that `pictl new` started from, which comes before either.
 */
export async function findBase(
  run: RunGit,
  cwd: string,
  startingHead: string,
  launchBase?: string | null,
): Promise<DiffBase> {
  const top = (await git(run, cwd, "rev-parse", "--show-toplevel")).replace(/\n$/, "");
  const base =
    (await mergeBaseWithLaunch(run, top, launchBase)) ??
    (await mergeBaseWithDefault(run, top)) ??
    startingHead;
  return { folder: top, base };
}

/** Rejects if git fails or takes too long. */
export async function countChanges(run: RunGit, { folder: top, base }: DiffBase): Promise<Changes> {
  const tracked = await countTracked(run, top, base);
  const untracked = await countUntracked(run, top);
  return {
    files: tracked.files + untracked.files,
    added: tracked.added + untracked.added,
    removed: tracked.removed,
  };
}

/** Returns nothing if that branch has gone, or is the one that is checked out. */
async function mergeBaseWithLaunch(
  run: RunGit,
  top: string,
  branch?: string | null,
): Promise<string | undefined> {
  if (!branch || (await symbolicRef(run, top, "HEAD")) === `refs/heads/${branch}`) return undefined;
  const base = await git(run, top, "merge-base", "--end-of-options", "HEAD", branch).catch(
    () => "",
  );
  return base.trim() || undefined;
}

/** Returns nothing on the default branch itself, and where there is none. */
async function mergeBaseWithDefault(run: RunGit, top: string): Promise<string | undefined> {
  const remoteDefault = await symbolicRef(run, top, "refs/remotes/origin/HEAD");
  const names = [
    remoteDefault.replace("refs/remotes/origin/", ""),
    ...USUAL_DEFAULT_BRANCHES,
  ].filter(Boolean);
  const refsOf = (name: string) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`];
  const existing = (
    await git(run, top, "for-each-ref", "--format=%(refname)", ...names.flatMap(refsOf))
  ).split("\n");
  const name = names.find((candidate) => refsOf(candidate).some((ref) => existing.includes(ref)));
  if (!name || (await symbolicRef(run, top, "HEAD")) === `refs/heads/${name}`) return undefined;

  // The branch may have begun at either copy of the default branch. With both, git takes the later base.
  const refs = refsOf(name).filter((ref) => existing.includes(ref));
  const base = await git(run, top, "merge-base", "HEAD", ...refs).catch(() => "");
  return base.trim() || undefined;
}

async function symbolicRef(run: RunGit, top: string, name: string): Promise<string> {
  return (await git(run, top, "symbolic-ref", "--quiet", name).catch(() => "")).trim();
}

async function countTracked(run: RunGit, top: string, base: string): Promise<Changes> {
  const output = await git(
    run,
    top,
    "diff-index",
    "--numstat",
    "--find-renames",
    "--ignore-submodules=dirty",
    base,
    "--",
  );
  // A binary file has dashes for its two numbers.
  const rows = output
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t"));
  const total = (column: number) => sum(rows.map((row) => Number(row[column]) || 0));
  return { files: rows.length, added: total(0), removed: total(1) };
}

async function countUntracked(run: RunGit, top: string): Promise<Omit<Changes, "removed">> {
  const paths = (await git(run, top, "ls-files", "--others", "--exclude-standard", "-z"))
    .split("\0")
    .filter(Boolean);
  if (paths.length > MAX_UNTRACKED_FILES) throw new Error("too many untracked files");
  // A nested repository is listed as its folder, and counts as one file.
  const files = paths.filter((path) => !path.endsWith("/"));
  if (files.length === 0) return { files: paths.length, added: 0 };
  // Every line matches the empty pattern. git fails if no file has a line of text.
  const countLines = ["grep", "--untracked", "--no-color", "-I", "-h", "--count", "-e", ""];
  const counts = await git(run, top, ...countLines, "--", ...files).catch((error: unknown) => {
    if (error instanceof Error && "exitCode" in error && error.exitCode === 1) return "";
    throw error;
  });
  return { files: paths.length, added: sum(counts.split("\n").map(Number)) };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function git(run: RunGit, cwd: string, ...args: string[]): Promise<string> {
  return run(["-C", cwd, ...GIT_OPTIONS, ...args]);
}
