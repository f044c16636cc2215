import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ChangeSignal } from "../events/change-signal.ts";
import type { LinkParts } from "../link/handlers.ts";
import { IDLE, type Activity } from "../status/activity.ts";
import type { Controls } from "./adapter.ts";
import { SubmittedPrompts } from "./prompts.ts";

function setUp() {
  const state = {
    activity: { ...IDLE, work: { kind: "run", tools: [] } } as unknown as Activity,
    hasEditor: true,
    editor: [] as string[],
    submitted: [] as string[],
  };
  const agent = {
    title: "Agent",
    submit: (text: string) => Promise.resolve(state.submitted.push(text)),
    appendToDraft: (text: string) =>
      Promise.resolve(state.hasEditor && state.editor.push(text) > 0),
  } as unknown as Controls;
  const clock = { now: () => 1, after: () => () => undefined };
  const parts = {
    clock,
    agent: { ...agent, isWorking: () => state.activity.work !== undefined, isAsking: () => false },
    reporter: { record: {}, activity: IDLE, update: () => undefined },
    changed: new ChangeSignal(clock),
    sent: [],
    closing: {},
  } as unknown as LinkParts;
  return { state, closing: parts.closing, prompts: new SubmittedPrompts(parts, agent) };
}

test("withdrawn prompts are kept until the editor has taken them, and go there once", async () => {
  const { state, prompts } = setUp();
  state.hasEditor = false;
  prompts.add("one", false);
  prompts.add("two", false);
  assert.equal(prompts.withdrawQueued(), 2);
  await nextTurn();
  assert.deepEqual(prompts.forEditor(), ["one", "two"]);

  state.hasEditor = true;
  prompts.deliverNext();
  prompts.deliverNext();
  await nextTurn();
  assert.deepEqual([state.editor, prompts.forEditor()], [["one\n\ntwo"], []]);
});

test("an agent that is being closed takes no prompt, and starts none that was queued", () => {
  const { state, closing, prompts } = setUp();
  prompts.add("queued", false);
  closing.isExiting = true;
  state.activity = IDLE;
  prompts.deliverNext();
  assert.throws(() => prompts.add("late", false), /is being closed/);
  assert.deepEqual(state.submitted, []);
});
