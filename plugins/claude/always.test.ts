// The suggestions are those that Claude Code 2.1.358 made, and the scopes follow what its dialog then offered.

import assert from "node:assert/strict";
import { test } from "node:test";
import { alwaysOf } from "./always.ts";
import type { PermissionUpdate } from "./api.d.ts";

const MODE = { type: "setMode", mode: "acceptEdits", destination: "session" };
const FOLDER = { type: "addDirectories", directories: ["/out"], destination: "session" };
const RULES = { type: "addRules", behavior: "allow", destination: "localSettings" };

function always(
  tool_name: string,
  file_path: string,
  ...permission_suggestions: PermissionUpdate[]
) {
  return alwaysOf({
    tool_name,
    tool_input: { file_path },
    permission_mode: "default",
    permission_suggestions,
  });
}

test("a mode is offered for an edit, but not for a command or a file of Claude Code's own", () => {
  assert.deepEqual(always("Write", "/out/c", MODE, FOLDER)?.updates, [MODE, FOLDER]);
  assert.deepEqual(always("Bash", "", FOLDER, MODE), {
    scope: "access to /out, for this session",
    updates: [FOLDER],
  });
  assert.equal(always("Write", "/app/.claude/settings.json", MODE), undefined);
});

test("every rule is named, and what cannot be named is not offered", () => {
  const rules = ["npm test *", "cargo build *"].map((ruleContent) => ({
    toolName: "Bash",
    ruleContent,
  }));
  assert.equal(
    always("Bash", "", { ...RULES, rules })?.scope,
    "Bash(npm test *), Bash(cargo build *), saved in the project's .claude/settings.local.json",
  );
  for (const update of [
    { ...RULES, rules: [{ toolName: "Bash" }] },
    { ...RULES, rules, destination: "userSettings" },
    { ...RULES, rules, type: "removeRules" },
    { ...MODE, mode: "bypassPermissions" },
  ]) {
    assert.equal(always("Edit", "/app/b", update), undefined, JSON.stringify(update));
  }
});
