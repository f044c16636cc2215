import assert from "node:assert/strict";
import { test } from "node:test";
import type { Handover, Reach } from "../protocol.d.ts";
import { fingerprint, reasonToHold } from "./comparison.ts";
import { describeUnfinished } from "./hold.ts";

const reach = (parts: Partial<Reach>): Reach => ({
  variables: [],
  wrappers: [],
  limits: [],
  choices: {},
  ...parts,
});

function reason(
  had: Partial<Reach> | undefined,
  has: Partial<Reach>,
  rest: Partial<Handover> = {},
) {
  const handover = { from: "old", left_out: [], dropped: [], reach: had && reach(had), ...rest };
  return reasonToHold(handover, reach(has))?.replace("not restored as it was: ", "");
}

test("an agent with the same reach, or less, is not held", () => {
  const choices = { model: "a/b", mode: "acceptEdits", $PI_GUARD: "1" };
  const had = { choices, variables: ["VIRTUAL_ENV"] };
  assert.equal(reason(had, { choices }), undefined);
  const less = { choices: { ...choices, mode: "plan" }, wrappers: ["boxed"], limits: ["network"] };
  assert.equal(reason(had, less), undefined);
});

test("each way to reach further is named", () => {
  const choices = (had: Reach["choices"], has: Reach["choices"]) =>
    reason({ choices: had }, { choices: has });
  assert.equal(reason({ wrappers: ["op"] }, {}), "it ran under op");
  assert.equal(reason({ limits: ["files 1"] }, { limits: ["files 2"] }), "it lacks its sandbox");
  const [closed, open] = [{ limits: ["privileges"] }, { limits: ["privileges", "files 1"] }];
  assert.match(reason(closed, closed) ?? "", /does not show whether its rules are the same/);
  assert.equal(reason(open, open), undefined);
  assert.equal(
    choices({ model: "a/b", account: "1" }, { model: "c/d" }),
    "its model was a/b, and is c/d",
  );
  assert.equal(choices({ account: "1" }, { account: "2" }), "it has another account");
  assert.equal(choices({ mode: "plan" }, { mode: "default" }), "its mode was plan, and is default");
  assert.equal(choices({ mode: "review" }, { mode: "plan" }), "its mode was review, and is plan");
  assert.equal(
    choices({ $A: "1", "--b": "1" }, { "--b": "2" }),
    "it lacks $A; --b has another value",
  );
  assert.equal(choices({}, { "--yolo": "1" }), "it has --yolo, which it did not have");
});

test("a flag that a person has dropped holds nothing, and an undecided one does in any entry", () => {
  assert.equal(reason({ choices: { "--run": "1" } }, {}, { dropped: ["--run"] }), undefined);
  assert.equal(reason(undefined, { choices: { "--new": "1" } }), undefined);
  assert.equal(reason(undefined, {}, { left_out: [["--run", "x"]] }), "it lacks --run");
});

test("work that was left is put in words", () => {
  const describe = (running: boolean, queued: number) =>
    describeUnfinished({ running, failed: false, queued });
  assert.equal(describe(true, 2), "its run was cut off, and 2 queued prompts were lost");
  assert.equal(describe(false, 1), "1 queued prompt was lost");
  assert.equal(describe(false, 0), undefined);
});

test("a fingerprint is short, and shows a change of one character", () => {
  const prints = ["sk-aaaa", "sk-aaab", "tk-aaaa"].map(fingerprint);
  assert.equal(new Set(prints).size, 3);
  for (const print of prints) assert.match(print, /^[0-9a-f]{5}$/);
});
