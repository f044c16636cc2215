import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { IDLE, type Activity } from "./activity.ts";
import { ChangeSignal } from "./change-signal.ts";
import type { Agent, Host } from "./host.ts";
import { Prompts } from "./prompts.ts";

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
  } as unknown as Agent;
  const changed = new ChangeSignal({ after: () => () => undefined } as unknown as Host);
  return { state, prompts: new Prompts(agent, () => state.activity, changed) };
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
  const { state, prompts } = setUp();
  prompts.add("queued", false);
  prompts.isClosing = true;
  state.activity = IDLE;
  prompts.deliverNext();
  assert.throws(() => prompts.add("late", false), /is being closed/);
  assert.deepEqual(state.submitted, []);
});
