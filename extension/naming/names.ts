// The rules for labels and for session names. It is pure.

import { basename } from "node:path";

/** Two to four words, joined by hyphens. */
const LABEL = /^[a-z0-9]+(-[a-z0-9]+){1,3}$/;
const MAX_LABEL_LENGTH = 40;
const SHORT_COMMIT_LENGTH = 7;

interface Worktree {
  path: string;
  /** The branch, or the start of the commit id when detached. */
  head: string;
}

/** Returns nothing if the model's reply is prose, or anything else that is not just a label. */
export function parseLabel(reply: string): string | undefined {
  const unquoted = reply.trim().replace(/^[`"']+|[`"'.]+$/g, "");
  const label = unquoted.toLowerCase();
  return LABEL.test(label) && label.length <= MAX_LABEL_LENGTH ? label : undefined;
}

/** `worktreeList` is the output of `git worktree list --porcelain`, which has the main one first. */
export function sessionName(cwd: string, worktreeList: string): string {
  const worktrees = worktreeList.split("\n\n").map(parseWorktree);
  const [main] = worktrees;
  const containing = worktrees.filter(({ path }) => path && `${cwd}/`.startsWith(`${path}/`));
  // The deepest is ours, because a linked worktree may lie inside the main one.
  const [own] = containing.toSorted((a, b) => b.path.length - a.path.length);
  if (!own || !main || own === main) return basename(cwd) || cwd;
  const repository = basename(main.path).replace(/\.git$/, "");
  return `Wrktree—${repository}—${own.head}`;
}

function parseWorktree(entry: string): Worktree {
  const field = (name: string) => new RegExp(`^${name} (.*)$`, "m").exec(entry)?.[1] ?? "";
  const branch = field("branch").replace(/^refs\/heads\//, "");
  const commit = field("HEAD").slice(0, SHORT_COMMIT_LENGTH);
  return { path: field("worktree"), head: branch || commit };
}
