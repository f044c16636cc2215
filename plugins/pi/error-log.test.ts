import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutMessage } from "./error-log.ts";

test("the log has an error's kind and place, and none of its message", () => {
  const logged = withoutMessage(new TypeError("hunter2\n    at hunter2 (/x.ts:1:1)"));
  assert.match(logged, /^TypeError\n {4}at .*error-log\.test\.ts/);
  assert.doesNotMatch(logged, /hunter2/);
  assert.doesNotMatch(withoutMessage("hunter2"), /hunter2/);
});
