import assert from "node:assert/strict";
import { test } from "node:test";
import { readTrace, statusWords } from "../../tests/fixtures/agent-traces/replay.ts";
import { statusOf, type Activity } from "../shared/activity.ts";
import type { BusEvent } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";

const EXPECTED: Record<string, string> = {
  "api-error": "editor generating error",
  "api-retry": "editor generating finished",
  compact: "editor compacting editor",
  "esc-before-first-token": "editor generating cancelled",
  "esc-generating": "editor generating cancelled",
  "esc-tool": "editor generating tool cancelled",
  "permission-approved": "editor generating dialog tool generating finished",
  "permission-denied": "editor generating dialog tool generating cancelled",
  "permission-dismissed": "editor generating dialog tool generating cancelled",
  prompt: "editor generating finished",
  "question-answered": "editor generating dialog tool generating finished",
  "question-dismissed": "editor generating dialog tool generating cancelled",
  subagent: "editor generating tool generating finished",
  "subagent-permission": "editor generating tool dialog tool generating finished",
  tool: "editor generating tool generating finished",
};

/** A trace, and the session in which its prompt was typed. */
function trace(scenario: string): { events: BusEvent[]; sessionID: string } {
  const events = readTrace("opencode", scenario) as BusEvent[];
  const first = events.find((event) => event.type === "message.updated");
  assert(first);
  return { events, sessionID: first.properties.sessionID };
}

function replay(events: StatusEvent[]): Activity[] {
  let state = INITIAL_STATE;
  return events.map((event) => {
    state = nextState(state, event);
    return activityOf(state);
  });
}

function replayOnScreen(scenario: string): Activity[] {
  const { events, sessionID } = trace(scenario);
  return replay([{ type: "shown", sessionID }, ...events]);
}

for (const [scenario, expected] of Object.entries(EXPECTED)) {
  test(`the statuses of ${scenario}`, () => {
    const activities = replayOnScreen(scenario);
    assert.equal(statusWords(activities), expected);
    assert.equal(activities.at(-1)?.lastRun?.n, scenario === "compact" ? undefined : 1);
  });
}

test("a retry says why it takes long", () => {
  const details = replayOnScreen("api-retry").map((activity) => statusOf(activity).detail);
  assert(details.some((detail) => detail?.startsWith("retrying: ")));
});

test("a session that only another terminal shows does not count", () => {
  const { events } = trace("subagent-permission");
  assert.equal(statusWords(replay([{ type: "shown", sessionID: "mine" }, ...events])), "editor");
});

test("a session that has left the screen still counts", () => {
  const { events, sessionID } = trace("permission-approved");
  const activities = replay([{ type: "shown", sessionID }, { type: "shown" }, ...events]);
  assert.equal(statusWords(activities), EXPECTED["permission-approved"]);
});

test("a prompt that fails before its session is busy is a failed run", () => {
  const error = { name: "UnknownError", data: { message: "no such model" } };
  const [, failed] = replay([
    { type: "shown", sessionID: "a" },
    { type: "session.error", properties: { sessionID: "a", error } },
  ]);
  assert.deepEqual(failed?.lastRun, { n: 1, outcome: "error", text: "", error: "no such model" });
});
