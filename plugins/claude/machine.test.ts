import assert from "node:assert/strict";
import { test } from "node:test";
import { readTrace, statusWords } from "../../tests/fixtures/agent-traces/replay.ts";
import { statusOf, type Activity } from "../runtime/status/activity.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";

const EXPECTED: Record<string, string> = {
  "api-error": "generating error",
  "esc-before-first-token": "generating cancelled",
  "esc-generating": "generating cancelled",
  "esc-tool": "editor generating tool dialog tool generating cancelled",
  prompt: "editor generating finished",
};

const BUSY: StatusEvent = { type: "state", status: "busy" };
const IDLE: StatusEvent = { type: "state", status: "idle" };
const ASKING: StatusEvent = { type: "state", status: "waiting", waitingFor: "permission prompt" };
const MENU: StatusEvent = { type: "state", status: "waiting", waitingFor: "dialog open" };
const NOT_TOLD: StatusEvent = { type: "drawn" };
const COMMAND: StatusEvent = { type: "command" };
const START: StatusEvent = { type: "turn_start", turnId: "turn" };
const ANSWER: StatusEvent = { type: "turn_complete", reason: "answer", answer: "done" };

/** A shell command that starts, and asks for permission. The call and the request are both called `command`. */
function request(command: string, isAnswerable = true): StatusEvent[] {
  const call = { id: command, name: "Bash", args: { command } };
  return [
    { type: "tool_start", call },
    { type: "request", request: { ...call, isAnswerable } },
  ];
}

function drawn(command: string): StatusEvent {
  return { type: "drawn", call: { id: command, name: "Bash", args: { command } } };
}

function replay(events: StatusEvent[]): Activity[] {
  let state = INITIAL_STATE;
  return events.map((event) => {
    state = nextState(state, event);
    return activityOf(state);
  });
}

function questionAfter(events: StatusEvent[]) {
  return replay([BUSY, START, ...events]).at(-1)?.dialog?.question;
}

for (const [scenario, expected] of Object.entries(EXPECTED)) {
  test(`the statuses of ${scenario}`, () => {
    const activities = replay(readTrace("claude", scenario) as StatusEvent[]);
    assert.equal(statusWords(activities), expected);
    assert.equal(activities.at(-1)?.lastRun?.n, 1);
  });
}

test("a denied permission is an interruption, though the turn counts as answered", () => {
  const events = [START, ...request("a"), ASKING, { type: "interrupt" } as const, ANSWER, IDLE];
  assert.equal(statusWords(replay(events)), "generating tool dialog cancelled");
});

test("the moment between a background agent's end and the next turn is no end of the run", () => {
  const inBackground = [
    BUSY,
    START,
    { ...START, agentId: "a" },
    ANSWER,
    { ...ANSWER, agentId: "a" },
    IDLE,
  ];
  assert.equal(replay(inBackground).at(-1)?.lastRun, undefined);
  assert.equal(replay([...inBackground, BUSY, START, ANSWER, IDLE]).at(-1)?.lastRun?.n, 1);
  assert.equal(replay([...inBackground, { type: "quiet" }]).at(-1)?.lastRun?.outcome, "completed");
});

test("a menu that the user has opened needs nobody, and does not hide the end of a run", () => {
  assert.equal(statusWords(replay([COMMAND, MENU, { type: "quiet" }, IDLE])), "editor");
  assert.equal(statusWords(replay([START, BUSY, COMMAND, MENU, ANSWER])), "generating finished");
});

test("a notice that Claude Code opens by itself is a dialog", () => {
  assert.equal(statusWords(replay([IDLE, MENU, IDLE])), "editor dialog editor");
});

test("a call that ends before the state has changed leaves no dialog behind", () => {
  assert.equal(
    questionAfter([...request("a"), ASKING, { type: "tool_end", ids: ["a"] }]),
    undefined,
  );
});

test("a request that comes before the last dialog is known to be closed is the next question", () => {
  const second = questionAfter([...request("a"), ASKING, ...request("b"), BUSY, ASKING]);
  assert.deepEqual([second?.id, second?.kind], ["b", "confirm"]);
});

test("what may not be the dialog on the screen, or is not held, is answered only in the pane", () => {
  const released = { type: "request_released", id: "a" } as const;
  for (const events of [
    [...request("a"), ...request("b"), ASKING, NOT_TOLD],
    [...request("a", false), ASKING],
    [...request("a"), ASKING, released],
    [...request("a"), { ...ASKING, waitingFor: "sandbox request" }],
    [ASKING, NOT_TOLD],
  ]) {
    assert.equal(questionAfter(events)?.kind, "in_pane", JSON.stringify(events));
  }
});

test("a compaction that fails has no end of its own", () => {
  assert.equal(
    statusWords(replay([{ type: "compaction_start" }, BUSY, IDLE])),
    "editor compacting editor",
  );
});

test("of several permissions, the question is the one that is drawn", () => {
  const both = [...request("a"), ...request("b"), ASKING];
  assert.equal(questionAfter(both), undefined);
  const first = questionAfter([...both, drawn("a")]);
  assert.deepEqual([first?.id, first?.kind, first?.commands], ["a", "confirm", ["Bash: a"]]);
  const second = questionAfter([...both, drawn("a"), drawn("b")]);
  assert.deepEqual([second?.id, second?.kind, second?.commands], ["b", "confirm", ["Bash: b"]]);
  const next = [...both, drawn("a"), drawn("b"), BUSY, ...request("c"), ASKING];
  assert.equal(questionAfter(next)?.id, "c");
});

test("a row names a command only if the dialog is known to be about it", () => {
  const both = [...request("a"), ...request("b"), ASKING];
  const summaryAfter = (event: StatusEvent) =>
    activityOf([...both, event].reduce(nextState, INITIAL_STATE)).dialog?.summary;
  assert.equal(summaryAfter(drawn("b")), "Allow Bash: b");
  assert.equal(summaryAfter({ type: "drawn" }), "Asks about one of 2 calls");
});

test("two calls that differ in a lesser argument each get their own request", () => {
  const calls = [1, 2].map((n) => ({ id: `${n}`, name: "Read", args: { path: "x", offset: n } }));
  const events: StatusEvent[] = [
    ...calls.map((call) => ({ type: "tool_start" as const, call })),
    ...calls.map((call) => ({
      type: "request" as const,
      request: { ...call, isAnswerable: true },
    })),
    ASKING,
  ];
  const shown = calls.map((call) => questionAfter([...events, { type: "drawn", call }])?.id);
  assert.deepEqual(shown, ["1", "2"]);
});

test("a permission that no hook may answer still shows its call", () => {
  const question = questionAfter([ASKING, drawn("a")]);
  assert.deepEqual([question?.kind, question?.commands], ["in_pane", ["Bash: a"]]);
});

test("a background command is shown, and keeps no run from ending", () => {
  const started: StatusEvent = { type: "background_start", command: "npm run dev" };
  const ended: StatusEvent = { type: "background_list", commands: [] };
  const statuses = replay([BUSY, START, started, ANSWER, IDLE, ended]).map(statusOf).slice(-2);
  assert.deepEqual(statuses, [
    { status: "finished", reason: null, detail: "in the background: npm run dev · done" },
    { status: "finished", reason: null, detail: "done" },
  ]);
});
