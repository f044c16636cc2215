import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import type { Outcome } from "../../runtime/protocol.d.ts";
import { statusOf } from "../../runtime/status/activity.ts";
import {
  activityOf,
  initialState,
  nextState,
  type StatusDialog,
  type StatusEvent,
  type StatusState,
} from "./machine.ts";

const TRACES = new URL("../../../tests/fixtures/pi-traces/", import.meta.url);

/** Each distinct status in turn, by its reason where it has one. The first is the state before. */
const EXPECTED: Record<string, string> = {
  "abort-retry-backoff": "editor generating error",
  "abort-streaming": "editor generating cancelled",
  "abort-tool": "editor generating tool generating cancelled",
  "builtin-pickers-and-user-bash": "editor",
  "compact-aborted": "finished compacting finished",
  "compact-auto-overflow": "editor generating compacting generating finished",
  "compact-auto-threshold": "editor generating compacting generating finished",
  "compact-manual": "finished compacting finished",
  "compact-nothing-to-do": "editor",
  "crash-unhandled-rejection": "editor",
  "dialog-during-tool": "editor generating tool dialog tool generating finished",
  "dialog-overlapping": "editor generating tool dialog finished",
  "dialog-own-overlay": "editor dialog editor",
  "dialog-own-overlay-via-tui": "editor",
  "dialog-two-at-once": "finished dialog finished dialog finished",
  dialogs: "editor dialog editor dialog editor dialog editor dialog editor dialog editor",
  "error-final": "finished generating error",
  "error-retries-exhausted": "editor generating error",
  fork: "finished starting editor",
  "inject-while-idle": "editor generating finished",
  "inject-while-running": "editor generating finished",
  "mode-json": "starting editor generating finished",
  "mode-print": "starting editor generating finished",
  model: "editor",
  name: "finished",
  new: "finished starting editor",
  "new-while-running": "editor generating cancelled starting editor",
  "parallel-tools": "editor generating tool generating finished",
  "quit-command": "editor",
  "quit-ctrl-c-twice": "editor",
  "quit-ctrl-d": "editor",
  "quit-ctx-shutdown": "editor",
  reload: "finished",
  resume: "finished starting editor",
  "resume-vetoed": "finished",
  "retry-then-success": "editor generating finished",
  "sighup-direct": "editor",
  "sighup-kill-pane": "editor",
  "sighup-kill-pane-running": "generating cancelled",
  "sighup-kill-pane-with-live-handle": "editor",
  "sighup-kill-server": "editor",
  "sighup-kill-server-with-live-handle": "editor",
  "sighup-while-suspended": "editor",
  sigint: "editor",
  sigterm: "editor",
  "sigterm-running": "generating cancelled",
  "simple-answer": "editor generating finished",
  startup: "starting editor",
  "steer-and-follow-up": "editor generating finished",
  "suspend-and-fg": "editor",
};

/** Most traces begin mid-session. A prefix of these events leads to where each one begins. */
const PRELUDE: StatusEvent[] = [
  { type: "session_start" },
  { type: "agent_start" },
  { type: "agent_settled", aborted: false },
];

const QUESTION: StatusDialog = { id: "q", kind: "question", summary: "Sure?" };

/** In these traces, the dialogs begin and end where Pi's events say. */
const DIALOG_EVENTS: Record<string, StatusEvent> = {
  ui_prompt_start: { type: "dialog_changed", dialog: QUESTION },
  ui_prompt_end: { type: "dialog_changed" },
};

const STATUS_EVENTS: Partial<Record<StatusEvent["type"], true>> = {
  session_start: true,
  session_shutdown: true,
  agent_start: true,
  turn_end: true,
  agent_before_settle: true,
  agent_settled: true,
  tool_execution_start: true,
  tool_execution_end: true,
  dialog_changed: true,
  session_before_compact: true,
  session_compact: true,
  session_compact_failed: true,
};

function label(state: StatusState): string {
  const { status, reason } = statusOf(activityOf(state));
  return reason ?? status;
}

function readTrace(name: string): StatusEvent[] {
  return (
    readFileSync(new URL(`${name}.jsonl`, TRACES), "utf8")
      .trimEnd()
      .split("\n")
      .flatMap((line) => (JSON.parse(line) as { event?: StatusEvent }).event ?? [])
      .map((event) => DIALOG_EVENTS[event.type] ?? event)
      .filter((event) => event.type in STATUS_EVENTS)
      // The traces have no conversation text.
      .map((event) => ({ ...event, message: undefined }))
  );
}

const traceNames = readdirSync(TRACES).flatMap((file) => /^(.*)\.jsonl$/.exec(file)?.[1] ?? []);

test("every trace has an expectation, and every expectation a trace", () => {
  assert.deepEqual(traceNames.toSorted(), Object.keys(EXPECTED).toSorted());
});

for (const [name, sequence] of Object.entries(EXPECTED)) {
  test(`trace ${name}`, () => {
    const expected = sequence.split(" ");
    let state = initialState();
    for (const event of PRELUDE) {
      if (label(state) !== expected[0]) state = nextState(state, event, 0);
    }

    const seen = [label(state)];
    for (const event of readTrace(name)) {
      state = nextState(state, event, 0);
      if (label(state) !== seen.at(-1)) seen.push(label(state));
    }
    assert.deepEqual(seen, expected);
  });
}

test("a run with retries counts once and dates from its first attempt", () => {
  const events = readTrace("retry-then-success");
  const { lastRun } = events.reduce(
    (state, event, at) => nextState(state, event, at),
    initialState(),
  );
  assert.deepEqual(lastRun, {
    n: 1,
    outcome: "completed",
    started_at: 0,
    ended_at: events.length - 1,
  });
});

function after(...events: (StatusEvent | object)[]): [string, string | undefined] {
  const all = [{ type: "session_start" }, ...events] as StatusEvent[];
  const state = all.reduce((before, event) => nextState(before, event, 0), initialState());
  return [label(state), statusOf(activityOf(state)).detail];
}

const START = { type: "agent_start" };
const SETTLE = { type: "agent_settled", aborted: false };
const turn = (outcome: Outcome, text: string, errorMessage?: string) => ({
  type: "turn_end",
  outcome,
  message: { role: "assistant", content: [{ type: "text", text }], errorMessage },
});

test("the detail is the answer's gist, the error, the tool or the question", () => {
  const answer = turn("completed", "Done.\n\nKeep the old one?\n```\n");
  assert.deepEqual(after(START, answer, SETTLE), ["finished", "Keep the old one?"]);
  assert.deepEqual(after(START, answer, SETTLE, START), ["generating", undefined]);

  const failure = turn("error", "", '400 {"error":{"message":"credit is \\"low\\""}}');
  assert.deepEqual(after(START, failure, SETTLE), ["error", '400: credit is "low"']);

  const tool = {
    type: "tool_execution_start",
    toolCallId: "1",
    toolName: "grep",
    args: { path: "src", pattern: "x" },
  };
  assert.deepEqual(after(START, tool), ["tool", "grep: x"]);
  assert.deepEqual(after(START, tool, { type: "dialog_changed", dialog: QUESTION }), [
    "dialog",
    "Sure?",
  ]);
});

test("one of Pi's own screens hides no run, and the trust question leaves Pi starting", () => {
  const screen = { type: "dialog_changed", dialog: { kind: "screen", summary: "Model" } };
  assert.deepEqual(after(screen), ["dialog", "Model"]);
  assert.deepEqual(after(START, screen), ["generating", undefined]);
  const trust = { type: "dialog_changed", dialog: { kind: "trust", summary: "Trust?" } };
  assert.deepEqual(after(trust), ["starting", "Trust?"]);
});

test("Esc between retries is an interruption, unless another attempt follows it", () => {
  const failure = turn("error", "", "overloaded");
  const escape = { type: "interrupt" };
  assert.deepEqual(after(START, failure, escape, SETTLE), ["cancelled", undefined]);
  assert.deepEqual(after(START, failure, escape, START, failure, SETTLE), ["error", "overloaded"]);
  assert.deepEqual(after(START, escape, turn("completed", "ok"), SETTLE), ["finished", "ok"]);
});

/** A linear congruential generator, so that a failure can be replayed from its seed. */
function randomChooser(seed: number): <T>(choices: readonly T[]) => T {
  let state = seed;
  return <T>(choices: readonly T[]) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)] as T;
  };
}

test("the rules hold for events in any order", () => {
  const types = Object.keys(STATUS_EVENTS) as StatusEvent["type"][];
  for (let seed = 1; seed <= 500; seed++) {
    const pick = randomChooser(seed);
    const calls = new Set<string>();
    let state = initialState();
    let inRun = false;
    let inDialog = false;
    let runs = 0;

    for (let index = 0; index < 200; index++) {
      const event = {
        type: pick(types),
        reason: pick(["reload", "new", "quit"]),
        outcome: pick<Outcome>(["completed", "error", "aborted"]),
        aborted: pick([true, false]),
        toolCallId: pick(["a", "b", "c"]),
        toolName: "bash",
        dialog: pick([QUESTION, undefined]),
      };
      const where = `seed ${seed}, step ${index}, ${event.type}`;
      const before = state;
      // The clock jumps both ways.
      state = nextState(Object.freeze(before), event as StatusEvent, pick([0, 1000, 2000]));

      const settles = event.type === "agent_settled" && inRun;
      if (settles) runs++;
      if (event.type === "agent_start") inRun = true;
      if (event.type === "dialog_changed") inDialog = event.dialog !== undefined;
      if (event.type === "tool_execution_start") calls.add(event.toolCallId);
      if (event.type === "tool_execution_end") calls.delete(event.toolCallId);
      if (event.type === "agent_settled" || event.type === "session_shutdown") {
        inRun = false;
        calls.clear();
      }

      assert.equal(label(state) === "dialog", inDialog, where);
      assert.equal(state.tools.length, calls.size, where);
      assert.equal(state.lastRun?.n ?? 0, runs, where);
      if (inRun && !inDialog) assert.equal(statusOf(activityOf(state)).status, "running", where);
      if (!settles) assert.equal(state.lastRun, before.lastRun, where);
      if (settles && event.aborted) assert.equal(state.lastRun?.outcome, "aborted", where);
      assert.ok((state.lastRun?.started_at ?? 0) <= (state.lastRun?.ended_at ?? 0), where);
      if (!inDialog) {
        const opened = nextState(state, { type: "dialog_changed", dialog: QUESTION }, 0);
        assert.deepEqual(
          nextState(opened, { type: "dialog_changed" }, 0),
          { ...state, dialog: undefined },
          where,
        );
      }
    }
  }
});
