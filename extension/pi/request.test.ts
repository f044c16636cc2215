import assert from "node:assert/strict";
import { test } from "node:test";
import { requestIn } from "./request.ts";

test("a plain prompt is its own request, also when it begins with a slash", () => {
  assert.equal(requestIn("fix\nit"), "fix\nit");
  assert.equal(requestIn("/etc is\nfull", "/etc is\nfull"), "/etc is\nfull");
});

test("a command stands for what it expanded to, less the words that the model was not sent", () => {
  assert.equal(requestIn("Review the cart well.", '/review "the cart"'), '/review "the cart"');
  assert.equal(requestIn("Log in with [hidden].", "/login with hunter2"), "/login with");
});

test("attached files are left out, unless there is nothing else", () => {
  const files = '<file name="/a">\none\n</file>\n<file name="/b.png"></file>\n';
  assert.equal(requestIn(`${files}compare them`), "compare them");
  assert.equal(requestIn(files), files);
});
