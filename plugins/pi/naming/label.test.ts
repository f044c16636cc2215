import assert from "node:assert/strict";
import { test } from "node:test";
import { parseLabel } from "./label.ts";

test("a label is two to four hyphenated words, alone on the first line", () => {
  assert.equal(parseLabel(" `Fix-Login-2`\n"), "fix-login-2");
  const wrapped = [
    "```text\r\nfix-login\r\n```",
    "Label: 'fix-login';",
    "fix-login\n\nIt is short.",
  ];
  for (const reply of wrapped) assert.equal(parseLabel(reply), "fix-login", reply);
  for (const reply of [
    "fix",
    "```",
    "Here is one:\nfix-login",
    "a-b-c-d-e",
    "Sure: fix-login",
    "fix-#(id)",
    `a-${"b".repeat(39)}`,
  ]) {
    assert.equal(parseLabel(reply), undefined, reply);
  }
});
