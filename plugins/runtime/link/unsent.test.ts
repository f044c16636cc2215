import assert from "node:assert/strict";
import { test } from "node:test";
import { unsentTexts } from "./unsent.ts";

test("blank texts are none, and only the longest are cut", () => {
  assert.deepEqual(unsentTexts([""], " \n"), []);
  const [long, short, draft] = unsentTexts(["x".repeat(1e6), "short"], "y".repeat(50_000));
  assert.deepEqual(short, { text: "short", is_draft: false });
  assert.deepEqual(draft, { text: "y".repeat(50_000), is_draft: true });
  assert.equal(long?.text, `${"x".repeat(149_994)}…`);
});
