import assert from "node:assert/strict";
import { test } from "node:test";
import { ScriptedPi } from "../../../tests/fixtures/scripted-pi.ts";
import { nodeHost } from "../../node/host.ts";
import { ChangeSignal } from "../../runtime/events/change-signal.ts";
import { MAX_PROMPTS, type PromptParts } from "../../runtime/link/prompts.ts";
import { PiPrompts, type LiveState } from "./prompts.ts";

function setUp() {
  const pi = new ScriptedPi();
  const reporter = {
    record: { status: "waiting" },
    onChange: () => undefined,
    update: () => undefined,
  };
  const live: LiveState = { ctx: pi.ctx, partialResults: new Map() };
  const agent = { title: "Pi", isWorking: () => !pi.isIdle, isAsking: () => false };
  const changed = new ChangeSignal(nodeHost);
  const parts = { clock: nodeHost, agent, reporter, changed, sent: [], closing: {} };
  return { pi, live, prompts: new PiPrompts(parts as unknown as PromptParts, pi.api, live) };
}

function turnEnd(text: string) {
  const message = { role: "assistant", content: [{ type: "text", text }], stopReason: "stop" };
  return { message, outcome: "completed", toolResults: [] };
}

test("an idle Pi is given a prompt at once, and its receipt follows the run", async () => {
  const { pi, prompts } = setUp();
  const sent = prompts.add("hello", false);
  assert.deepEqual(pi.sent, [["hello", { deliverAs: "followUp" }]]);
  assert.equal(sent.delivery, "queued");

  await pi.emit("message_start", { message: { role: "user", content: "hello" } });
  assert.equal(sent.delivery, "delivered");
  await pi.emit("turn_end", turnEnd("hi"));
  assert.equal(sent.delivery, "delivered", "the list still says that it is running");
  await pi.emit("agent_settled", { aborted: false });
  assert.equal(sent.delivery, "answered");
  assert.equal(sent.answer?.text, "hi");
});

test("an answer is told as soon as the run goes on to other work, and stays that answer", async () => {
  const { pi, prompts } = setUp();
  const sent = prompts.add("hello", false);
  await pi.emit("message_start", { message: { role: "user", content: "hello" } });
  await pi.emit("turn_end", turnEnd("hi"));
  await pi.emit("turn_start", {});
  assert.equal(sent.delivery, "answered");

  await pi.emit("turn_end", turnEnd("other"));
  await pi.emit("agent_settled", { aborted: true });
  assert.deepEqual([sent.answer?.text, sent.answer?.outcome], ["hi", "completed"]);
});

test("a change of session moves what is queued to the editor", async () => {
  const { pi, prompts, live } = setUp();
  pi.isIdle = false;
  prompts.add("later", false);
  live.ctx = undefined;
  await pi.emit("session_shutdown", { reason: "new" });
  assert.equal(pi.editorText, "later");
});

test("in a run, a steer goes between turns and a follow-up at the end", async () => {
  const { pi, prompts } = setUp();
  pi.isIdle = false;
  prompts.add("later", false);
  prompts.add("now", true);
  assert.equal(pi.sent.length, 0);

  await pi.emit("turn_end", turnEnd("working"));
  assert.deepEqual(pi.sent, [["now", { deliverAs: "steer" }]]);
  await pi.emit("agent_before_settle", { outcome: "completed" });
  assert.deepEqual(pi.sent[1], ["later", { deliverAs: "followUp" }]);
});

test("the newest prompt can be taken back, and Esc moves the rest to the editor", async () => {
  const { pi, prompts } = setUp();
  pi.isIdle = false;
  pi.editorText = "typed";
  const all = ["one", "two", "three"].map((text) => prompts.add(text, false));
  assert.equal(prompts.takeBack()?.text, "three");

  await pi.emit("agent_settled", { aborted: true });
  assert.equal(pi.editorText, "one\n\ntwo\n\ntyped");
  assert.ok(all.every(({ delivery }) => delivery === "withdrawn"));
});

test("a prompt that starts no run is given up", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const now = t.mock.method(performance, "now", () => 1);
  const sent = setUp().prompts.add("dropped", false);
  t.mock.timers.tick(100);
  assert.equal(sent.delivery, "queued");

  now.mock.mockImplementation(() => 5002);
  t.mock.timers.tick(100);
  assert.equal(sent.delivery, "unconfirmed");
});

test("a full queue refuses a prompt and loses none", () => {
  const { pi, prompts } = setUp();
  pi.isIdle = false;
  for (let number = 0; number < MAX_PROMPTS; number++) prompts.add(`${number}`, false);
  assert.throws(() => prompts.add("one more", false), { kind: "busy" });
  assert.equal(prompts.queued().length, MAX_PROMPTS);
});
