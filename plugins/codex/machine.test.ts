import assert from "node:assert/strict";
import { test } from "node:test";
import { readTrace, statusWords } from "../../tests/fixtures/agent-traces/replay.ts";
import { statusOf, type Activity } from "../runtime/status/activity.ts";
import type { Event } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";

const EXPECTED: Record<string, string> = {
  "api-error": "editor running generating error",
  "api-retry": "editor running generating finished",
  "esc-generating": "editor running generating cancelled",
  "permission-approved": "editor running generating tool dialog tool generating finished",
  "permission-denied": "editor running generating tool dialog tool generating cancelled",
  plan: "editor running generating finished",
  "question-answered": "editor running generating dialog generating finished",
};

function event(method: string, params: object = {}, threadId = "main"): StatusEvent {
  return { id: 0, method, params: { threadId, ...params } } as StatusEvent;
}

function replay(events: StatusEvent[], shown = "main"): Activity[] {
  let state = INITIAL_STATE;
  return [event("shown", {}, shown), ...events].map((next) => {
    state = nextState(state, next);
    return activityOf(state);
  });
}

function replayTrace(scenario: string): Activity[] {
  const events = readTrace("codex", scenario) as Event[];
  return replay(events, events[0]?.params.threadId);
}

const details = (activities: Activity[]) => activities.map((it) => statusOf(it).detail);
const begin = (thread?: string) => event("turn/started", { turn: { id: "t" } }, thread);
const end = (thread?: string) =>
  event("turn/completed", { turn: { status: "completed", items: [] } }, thread);
const command = (source: string) => ({
  type: "commandExecution",
  id: "c",
  command: "/bin/zsh -lc 'npm start'",
  source,
});

for (const [scenario, expected] of Object.entries(EXPECTED)) {
  test(`the statuses of ${scenario}`, () => {
    const activities = replayTrace(scenario);
    assert.equal(statusWords(activities), expected);
    assert.equal(activities.at(-1)?.lastRun?.n, 1);
  });
}

test("a retry says why it takes long, and a plan that it is one", () => {
  assert(details(replayTrace("api-retry")).some((detail) => detail?.startsWith("retrying: ")));
  assert.match(details(replayTrace("plan")).at(-1) ?? "", /^plan proposed · /);
});

test("a run lasts while its subagent works, whose approval is left to the pane", () => {
  const asks = event("item/commandExecution/requestApproval", { command: "rm x" }, "child");
  const activities = replay([begin(), begin("child"), end(), asks, end("child")]);
  assert.equal(statusWords(activities), "editor running generating dialog finished");
  const { dialog, subagents, lastRun } = activities.at(-2) ?? {};
  assert.deepEqual([dialog?.question.kind, subagents, lastRun], ["in_pane", 1, undefined]);
});

test("a turn of an active goal is the model's before it has an item", () => {
  const goal = (status: string) => event("thread/goal/updated", { goal: { status } });
  const kindAfter = (...events: StatusEvent[]) => replay([...events, begin()]).at(-1)?.work?.kind;
  assert.equal(kindAfter(goal("active")), "model");
  assert.equal(kindAfter(goal("active"), goal("paused")), "other");
  assert.equal(kindAfter(goal("active"), event("thread/goal/cleared")), "other");
});

test("a turn whose first item may have been missed is the model's", () => {
  assert.equal(statusWords(replay([begin(), event("joined")])), "editor running generating");
});

test("a !command and a compaction are no runs, and so release no hold", () => {
  const turnOf = (item: object) =>
    replay([begin(), event("item/started", { item }), event("item/completed", { item }), end()]);
  assert.equal(details(turnOf(command("userShell")))[2], "! npm start");
  assert.equal(turnOf(command("userShell")).at(-1)?.lastRun, undefined);
  assert(turnOf(command("userShell")).every(({ work }) => work?.kind !== "model"));
  assert.equal(
    statusWords(turnOf({ type: "contextCompaction" })),
    "editor running compacting running editor",
  );
});

test("a command that the model goes on without is in the background until it ends", () => {
  const item = command("unifiedExecStartup");
  const speaks = event("item/started", { item: { type: "agentMessage", id: "m" } });
  const events = [
    begin(),
    event("item/started", { item }),
    speaks,
    end(),
    event("item/completed", { item }),
  ];
  const expected = ["shell: npm start", undefined, "in the background: npm start", undefined];
  assert.deepEqual(details(replay(events)).slice(2), expected);
});

test("a thread that was left says that it waits, until its status changes", () => {
  const active = event("thread/status/changed", { status: { type: "active" } });
  const waits = event("waiting", { flags: ["waitingOnApproval"] });
  const activities = replay([active, event("shown", {}, "other"), waits, active, end()]);
  assert.equal(statusWords(activities), "editor running generating dialog generating finished");
  assert.equal(details(activities)[3], "A thread that is not on the screen waits for an approval");
});
