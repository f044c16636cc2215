import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { ScriptedPi } from "../../../tests/fixtures/scripted-pi.ts";
import { Inbox } from "./inbox.ts";

function setUp(t: TestContext) {
  const pi = new ScriptedPi();
  const onAppended = t.mock.fn();
  const inbox = new Inbox(pi.api, pi.ctx, onAppended);
  t.after(() => inbox.close());
  return { pi, inbox, onAppended };
}

const mail = (id: string, wake = false) => ({ id, text: `text of ${id}`, wake, queued_at: 0 });
const message = (id: string) => ({
  customType: "pictl-mail",
  content: `text of ${id}`,
  display: true,
  details: { id },
});
const entry = (id: string) => ({ type: "custom_message", ...message(id) });
const TURN_END = { outcome: "completed", entries: [], continue: false };

test("an idle Pi gets its mail in order, and only the last message starts a run", (t) => {
  const { pi, inbox } = setUp(t);
  inbox.add([mail("a", true), mail("b")]);
  assert.deepEqual(pi.sent, [
    [message("a"), { triggerTurn: false }],
    [message("b"), { triggerTurn: true }],
  ]);
});

test("mail that the session already has is reported, and not added again", (t) => {
  const { pi, inbox, onAppended } = setUp(t);
  pi.entries.push(entry("a"));
  inbox.add([mail("a")]);
  inbox.add([mail("a")]);
  assert.deepEqual(pi.sent, []);
  assert.deepEqual(inbox.ids(), ["a"]);
  assert.equal(onAppended.mock.callCount(), 1);
});

test("in a run, mail waits for the end of a turn and keeps the run going", async (t) => {
  const { pi, inbox } = setUp(t);
  pi.isIdle = false;
  inbox.add([mail("a", true)]);
  assert.deepEqual(pi.sent, []);
  assert.deepEqual(await pi.emit("turn_end", TURN_END), { entries: [entry("a")], continue: true });
});

test("Esc keeps the mail, which then wakes nobody", async (t) => {
  const { pi, inbox } = setUp(t);
  pi.isIdle = false;
  inbox.add([mail("a", true)]);
  await pi.emit("agent_settled", { aborted: true });
  assert.equal(inbox.isEmpty, false);
  assert.equal(inbox.wouldWake, false);
});

test("a paused inbox delivers nothing", async (t) => {
  const { pi, inbox } = setUp(t);
  inbox.isPaused = true;
  inbox.add([mail("a", true)]);
  assert.equal(await pi.emit("turn_end", TURN_END), undefined);
  assert.deepEqual(pi.sent, []);
});
