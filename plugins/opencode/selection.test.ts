import assert from "node:assert/strict";
import { test } from "node:test";
import { selectionIn } from "./selection.ts";

test("a release whose selection cannot be read takes no prompt", () => {
  const changed = { agent: { current: "plan" }, model: {} };
  assert.throws(() => selectionIn([null, "text", changed]), /cannot tell which mode/);
});
