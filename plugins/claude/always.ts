// What "allow always" may grant. Claude Code suggests more to a hook than its own dialog offers, so only
// what that dialog is known to offer too is taken. It is pure.

import type { Events, PermissionUpdate } from "./api.d.ts";

const EDITING_TOOLS = ["Edit", "Write", "NotebookEdit"];
const HOW_LONG: Partial<Record<string, string>> = {
  session: "for this session",
  localSettings: "saved in the project's .claude/settings.local.json",
};

export interface Always {
  /** What is allowed, and for how long, in words. */
  scope: string;
  updates: PermissionUpdate[];
}

type Request = Events["classic.PermissionRequest"];

export function alwaysOf(request: Request): Always | undefined {
  const offered = (request.permission_suggestions ?? []).flatMap((update) => {
    const [what, howLong] = [grantOf(update, request), HOW_LONG[update.destination]];
    return what && howLong ? { update, words: `${what}, ${howLong}` } : [];
  });
  if (offered.length === 0) return undefined;
  return {
    scope: offered.map(({ words }) => words).join("; "),
    updates: offered.map(({ update }) => update),
  };
}

function grantOf(update: PermissionUpdate, request: Request): string | undefined {
  const { type, behavior, rules = [], directories = [], mode } = update;
  if (type === "addDirectories") {
    // Its own folder is suggested too, which would spare no question.
    const addsAny = directories.some((folder) => folder !== request.cwd);
    return addsAny ? `access to ${directories.join(", ")}` : undefined;
  }
  if (type === "setMode") {
    const isOffered = mode === "acceptEdits" && isPlainEdit(request);
    return isOffered ? "all edits and common file commands (the mode accept edits)" : undefined;
  }
  // The dialog withholds some rules for a whole tool, and a hook is not told which.
  const isNarrow = rules.every(({ ruleContent }) => ruleContent);
  if (type !== "addRules" || behavior !== "allow" || !isNarrow) return undefined;
  return rules.map(({ toolName, ruleContent = "" }) => `${toolName}(${ruleContent})`).join(", ");
}

/** For a file of Claude Code's own, the dialog offers a rule in place of the mode. */
function isPlainEdit({ tool_name, tool_input, permission_mode }: Request): boolean {
  const { file_path, notebook_path } = tool_input as Partial<Record<string, string>>;
  // Its worktrees are ordinary checkouts.
  const isItsOwn = /(^|\/)\.claude\/(?!worktrees\/)/i.test(file_path ?? notebook_path ?? "");
  return EDITING_TOOLS.includes(tool_name) && permission_mode === "default" && !isItsOwn;
}
