// What things are to be called. Pure.

import { basename } from "node:path";

const MAX_LABEL_LENGTH = 40;
const SHORT_COMMIT_LENGTH = 7;

/** Nothing for prose, or for anything else that is not just a label. */
export function labelIn(reply: string): string | undefined {
  const label = reply
    .trim()
    .replace(/^[`"']+|[`"'.]+$/g, "")
    .toLowerCase();
  return /^[a-z0-9]+(-[a-z0-9]+){1,3}$/.test(label) && label.length <= MAX_LABEL_LENGTH
    ? label
    : undefined;
}

/** `worktrees` is the output of `git worktree list --porcelain`, which has the main one first. */
export function sessionName(cwd: string, worktrees: string): string {
  const field = (entry: string, name: string) =>
    new RegExp(`^${name} (.*)$`, "m").exec(entry)?.[1] ?? "";
  const all = worktrees.split("\n\n").map((entry) => ({ entry, path: field(entry, "worktree") }));
  // The deepest: a linked worktree may lie inside the main one.
  const containing = all.filter(({ path }) => path && `${cwd}/`.startsWith(`${path}/`));
  const [own] = containing.sort((a, b) => b.path.length - a.path.length);
  const [main] = all;
  if (!own || !main || own === main) return basename(cwd) || cwd;
  const branch = field(own.entry, "branch").replace(/^refs\/heads\//, "");
  const commit = field(own.entry, "HEAD").slice(0, SHORT_COMMIT_LENGTH);
  return `Wrktree—${basename(main.path).replace(/\.git$/, "")}—${branch || commit}`;
}
