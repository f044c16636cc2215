import type { Part } from "@opencode-ai/sdk/v2";
import assert from "node:assert/strict";
import { test } from "node:test";
import { readTrace, statusWords } from "../../tests/fixtures/agent-traces/replay.ts";
import { statusOf, type Activity } from "../runtime/status/activity.ts";
import type { BusEvent } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";

const EXPECTED: Record<string, string> = {
  "api-error": "editor running generating error",
  "api-retry": "editor running generating finished",
  compact: "editor compacting editor",
  "esc-before-first-token": "editor running generating cancelled",
  "esc-generating": "editor running generating cancelled",
  "esc-tool": "editor running generating tool cancelled",
  "permission-approved": "editor running generating dialog tool generating finished",
  "permission-denied": "editor running generating dialog tool generating cancelled",
  "permission-dismissed": "editor running generating dialog tool generating cancelled",
  prompt: "editor running generating finished",
  "question-answered": "editor running generating dialog tool generating finished",
  "question-dismissed": "editor running generating dialog tool generating cancelled",
  subagent: "editor running generating tool generating finished",
  "subagent-permission": "editor running generating tool dialog tool generating finished",
  tool: "editor running generating tool generating finished",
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

test("a first run counts even if it ends before its session is on the screen", () => {
  const { events, sessionID } = trace("api-error");
  const thenShown = (id: string) => replay([...events, { type: "shown", sessionID: id }]);
  assert.equal(statusWords(thenShown(sessionID)), "editor error");
  assert.equal(statusWords(thenShown("another")), "editor");
});

test("a prompt that fails before its session is busy is a failed run", () => {
  const error = { name: "UnknownError", data: { message: "no such model" } };
  const [, failed] = replay([
    { type: "shown", sessionID: "a" },
    { type: "session.error", properties: { sessionID: "a", error } },
  ]);
  assert.deepEqual(failed?.lastRun, {
    n: 1,
    session: "a",
    outcome: "error",
    text: "",
    error: "no such model",
  });
});

const SESSION: StatusEvent[] = [{ type: "shown", sessionID: "a" }, status("busy")];

function status(type: "busy" | "idle"): BusEvent {
  return { type: "session.status", properties: { sessionID: "a", status: { type } } };
}

function part(fields: object): BusEvent {
  const properties = { sessionID: "a", part: { messageID: "0", ...fields } as Part };
  return { type: "message.part.updated", properties };
}

function reply(id: string): BusEvent {
  const info = { id, role: "assistant" as const, time: { created: 0 } };
  return { type: "message.updated", properties: { sessionID: "a", info } };
}

test("a permission is not shown before its call is known, and then with that call alone", () => {
  const call = (callID: string, status: string, input: object) =>
    part({ type: "tool", callID, tool: "db_query", state: { status, input } });
  const asked = (permission: string): BusEvent => {
    const tool = { messageID: "0", callID: "1" };
    const properties = {
      id: "p",
      sessionID: "a",
      permission,
      patterns: ["*"],
      always: [],
      metadata: {},
      tool,
    };
    return { type: "permission.asked", properties };
  };
  const [early, shown, beside, byRule] = replay([
    ...SESSION,
    call("1", "pending", {}),
    asked("db_query"),
    call("1", "running", { sql: "DROP TABLE users" }),
    call("2", "running", { sql: "SELECT 1" }),
    asked("external_directory"),
  ])
    .slice(-4)
    .map(({ dialog }) => dialog);
  assert.equal(early, undefined);
  assert.equal(shown?.summary, "Allow db_query: DROP TABLE users");
  assert.deepEqual(beside?.question.commands, ["db_query: sql: DROP TABLE users"]);
  assert.equal(byRule?.question.text, "Allow db_query (external_directory *)?");
});

test("a !command is no run, but a prompt that follows it at once is", () => {
  const text = "The following tool was executed by the user";
  const command = [...SESSION, part({ type: "text", text, synthetic: true }), reply("1")];
  assert.equal(statusWords(replay([...command, status("idle")])), "editor running editor");
  assert.equal(replay([...command, reply("2"), status("idle")]).at(-1)?.lastRun?.n, 1);
});
