import assert from "node:assert/strict";
import { test } from "node:test";
import { parseLabel } from "./label.ts";

test("a label is two to four hyphenated words and nothing else", () => {
  assert.equal(parseLabel(" `Fix-Login-2`\n"), "fix-login-2");
  for (const reply of ["fix", "a-b-c-d-e", "Sure: fix-login", "fix-#(id)", `a-${"b".repeat(39)}`]) {
    assert.equal(parseLabel(reply), undefined, reply);
  }
});
