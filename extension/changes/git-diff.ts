// Has git count what differs from the base. Only commands that take no lock are used: `git diff`
// and `git status` refresh the index, and would make the user's own commit fail meanwhile.

import type { Changes, DiffBase } from "../protocol.d.ts";
import { ProgramError, runProgram } from "../subprocess.ts";

/** More than this is a folder that should have been ignored, and is not counted. */
const MAX_UNTRACKED_FILES = 1000;
const USUAL_DEFAULT_BRANCHES = ["main", "master", "trunk"];
/** A repository's own settings could otherwise start a file monitor. */
const GIT_OPTIONS = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"];

/** In a repository without commits, this is the empty tree. */
export async function headOf(cwd: string): Promise<string> {
  const head = await git(cwd, "rev-parse", "--verify", "--quiet", "HEAD").catch(() => "");
  return (head || (await git(cwd, "hash-object", "-t", "tree", "/dev/null"))).trim();
}

/**
 * Rejects outside a checkout. `startingHead` is the base on the default branch.
 * `launchBase` is the branch that `pictl new` started from, which comes before either.
 */
export async function findBase(
  cwd: string,
  startingHead: string,
  launchBase?: string | null,
): Promise<DiffBase> {
  const top = (await git(cwd, "rev-parse", "--show-toplevel")).replace(/\n$/, "");
  const base =
    (await mergeBaseWithLaunch(top, launchBase)) ??
    (await mergeBaseWithDefault(top)) ??
    startingHead;
  return { folder: top, base };
}

/** Rejects if git fails or takes too long. */
export async function countChanges({ folder: top, base }: DiffBase): Promise<Changes> {
  const tracked = await countTracked(top, base);
  const untracked = await countUntracked(top);
  return {
    files: tracked.files + untracked.files,
    added: tracked.added + untracked.added,
    removed: tracked.removed,
  };
}

/** Returns nothing if that branch has gone, or is the one that is checked out. */
async function mergeBaseWithLaunch(
  top: string,
  branch?: string | null,
): Promise<string | undefined> {
  if (!branch || (await symbolicRef(top, "HEAD")) === `refs/heads/${branch}`) return undefined;
  const base = await git(top, "merge-base", "--end-of-options", "HEAD", branch).catch(() => "");
  return base.trim() || undefined;
}

/** Returns nothing on the default branch itself, and where there is none. */
async function mergeBaseWithDefault(top: string): Promise<string | undefined> {
  const remoteDefault = await symbolicRef(top, "refs/remotes/origin/HEAD");
  const names = [
    remoteDefault.replace("refs/remotes/origin/", ""),
    ...USUAL_DEFAULT_BRANCHES,
  ].filter(Boolean);
  const refsOf = (name: string) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`];
  const existing = (
    await git(top, "for-each-ref", "--format=%(refname)", ...names.flatMap(refsOf))
  ).split("\n");
  const name = names.find((candidate) => refsOf(candidate).some((ref) => existing.includes(ref)));
  if (!name || (await symbolicRef(top, "HEAD")) === `refs/heads/${name}`) return undefined;

  // The branch may have begun at either copy of the default branch. With both, git takes the later base.
  const refs = refsOf(name).filter((ref) => existing.includes(ref));
  const base = await git(top, "merge-base", "HEAD", ...refs).catch(() => "");
  return base.trim() || undefined;
}

async function symbolicRef(top: string, name: string): Promise<string> {
  return (await git(top, "symbolic-ref", "--quiet", name).catch(() => "")).trim();
}

async function countTracked(top: string, base: string): Promise<Changes> {
  const output = await git(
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

async function countUntracked(top: string): Promise<Omit<Changes, "removed">> {
  const paths = (await git(top, "ls-files", "--others", "--exclude-standard", "-z"))
    .split("\0")
    .filter(Boolean);
  if (paths.length > MAX_UNTRACKED_FILES) throw new Error("too many untracked files");
  // A nested repository is listed as its folder, and counts as one file.
  const files = paths.filter((path) => !path.endsWith("/"));
  if (files.length === 0) return { files: paths.length, added: 0 };
  // Every line matches the empty pattern. git fails if no file has a line of text.
  const countLines = ["grep", "--untracked", "--no-color", "-I", "-h", "--count", "-e", ""];
  const counts = await git(top, ...countLines, "--", ...files).catch((error: unknown) => {
    if (error instanceof ProgramError && error.exitCode === 1) return "";
    throw error;
  });
  return { files: paths.length, added: sum(counts.split("\n").map(Number)) };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function git(cwd: string, ...args: string[]): Promise<string> {
  return runProgram("git", ["-C", cwd, ...GIT_OPTIONS, ...args]);
}
