import assert from "node:assert/strict";
import { test } from "node:test";
import { parseLabel, sessionName } from "./names.ts";

test("a label is two to four hyphenated words and nothing else", () => {
  assert.equal(parseLabel(" `Fix-Login-2`\n"), "fix-login-2");
  for (const reply of ["fix", "a-b-c-d-e", "Sure: fix-login", "fix-#(id)", `a-${"b".repeat(39)}`]) {
    assert.equal(parseLabel(reply), undefined, reply);
  }
});

test("a linked worktree is named for its repository and branch, wherever it lies", () => {
  const list = [
    "worktree /src/shop\nHEAD 1111111111\nbranch refs/heads/main",
    "worktree /src/shop/.trees/a\nHEAD 2222222222\nbranch refs/heads/docs/spec",
    "worktree /src/b\nHEAD 3333333333\ndetached\n",
  ].join("\n\n");
  assert.equal(sessionName("/src/shop/api", list), "api");
  assert.equal(sessionName("/src/shop/.trees/a/api", list), "Wrktree—shop—docs/spec");
  assert.equal(sessionName("/src/b", list), "Wrktree—shop—3333333");
  assert.equal(sessionName("/src/bee", ""), "bee");
});
