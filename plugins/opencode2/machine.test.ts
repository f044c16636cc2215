import assert from "node:assert/strict";
import { test } from "node:test";
import { readTrace, statusWords } from "../../tests/fixtures/agent-traces/replay.ts";
import { statusOf } from "../runtime/status/activity.ts";
import { activityOf, INITIAL_STATE, nextState, ownRoots } from "./machine.ts";
import type { StatusEvent, StatusState } from "./machine.ts";

const EXPECTED: Record<string, string> = {
  "api-error": "generating error",
  "api-retry": "generating finished",
  "background-subagent": "generating tool generating tool generating finished",
  compact: "compacting editor",
  "esc-tool": "generating tool cancelled",
  "other-tab": "generating tool generating dialog tool generating finished",
  "permission-approved": "generating dialog tool generating finished",
  "permission-denied": "generating dialog tool cancelled",
  "question-answered": "generating dialog tool finished",
  "subagent-permission": "generating tool dialog tool generating finished",
  "users-command": "tool editor",
};

const trace = (scenario: string) => readTrace("opencode2", scenario) as StatusEvent[];

/** The state after each look, for the writer is shown no other. */
function replay(events: StatusEvent[]): StatusState[] {
  let state = INITIAL_STATE;
  return events.flatMap((event, at) => {
    state = nextState(
      state,
      event.type === "seen" ? { ...event, data: { ...event.data, at } } : event,
    );
    return event.type === "seen" ? state : [];
  });
}

for (const [scenario, words] of Object.entries(EXPECTED)) {
  test(`the recorded scenario ${scenario} has these statuses: ${words}`, () => {
    assert.equal(statusWords(replay(trace(scenario)).map(activityOf)), words);
  });
}

test("a permission has its whole call, and says how far always goes", () => {
  const dialogs = replay(trace("permission-denied")).map((state) => activityOf(state).dialog);
  const { commands, always } = dialogs.find(Boolean)?.question ?? {};
  assert.deepEqual(commands, ["shell: touch denied"]);
  assert.equal(always, "shell: touch *, in this project from now on");
});

test("a run with a background subagent ends once, with the answer to its result", () => {
  const runs = replay(trace("background-subagent")).map(({ lastRun }) => lastRun);
  const { n, outcome, text, session } = runs.find(Boolean) ?? {};
  assert.deepEqual([n, outcome, text], [1, "completed", "all done"]);
  assert.equal(session, "ses_d2efc7375ffeGXD0YmhOF6gw5g");
});

test("a session that has left the screen counts until its run ends, and no longer", () => {
  const states = replay(trace("other-tab")).filter(({ shown }) => shown === undefined);
  const counts = states.map((state) => ownRoots(state, undefined).length);
  assert.deepEqual([counts[0], counts.at(-1)], [1, 0]);
});

test("a run that had begun before its tab was shown is another terminal's once that is left", () => {
  const events = trace("other-tab").filter(({ type }) => type !== "session.execution.started");
  const glancing = replay(events).filter(({ shown }) => shown !== undefined);
  assert.deepEqual(
    glancing.flatMap((state) => ownRoots(state, undefined)),
    [],
  );
});

test("a dialog names its session if that is not on the screen", () => {
  const dialogIn = (scenario: string) =>
    replay(trace(scenario))
      .map((it) => activityOf(it).dialog)
      .find(Boolean);
  assert.match(dialogIn("other-tab")?.summary ?? "", /^In the session "ses_\w+": Allow shell/);
  assert.match(dialogIn("other-tab")?.question.text ?? "", /^In the session "ses_\w+":\nAllow/);
  assert.match(dialogIn("subagent-permission")?.summary ?? "", /^Allow/);
});

test("a run ends though the result of its subagent begins no turn", () => {
  const events = trace("background-subagent");
  const wakeUp = events.findLastIndex(({ type }) => type === "session.execution.started");
  const waiting = replay(events.slice(0, wakeUp)).at(-1) ?? INITIAL_STATE;
  const { shown, sessions, requests } = waiting;
  const later = nextState(waiting, {
    type: "seen",
    data: { at: 60_000, shown, sessions, requests },
  });
  assert.equal(statusWords([waiting, later].map(activityOf)), "generating error");
});

test("a run whose end was missed is no success", () => {
  const events = trace("api-retry").filter(({ type }) => type !== "session.execution.succeeded");
  assert.equal(replay(events).map(activityOf).map(statusOf).at(-1)?.status, "error");
});
