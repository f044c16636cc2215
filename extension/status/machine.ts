// Turns Pi's events into a status. It is pure: the caller passes the time.

import type { LastRun, Protocol, Reason } from "../protocol.d.ts";

export type Outcome = "completed" | "error" | "aborted";

/** The events that bear on status, reduced to the fields that do. */
export type StatusEvent =
  | { type: "session_start" }
  | { type: "session_shutdown"; reason: string }
  | { type: "agent_start" }
  | { type: "turn_end" | "agent_before_settle"; outcome: Outcome }
  | { type: "agent_settled"; aborted: boolean }
  | { type: "tool_execution_start"; toolCallId: string; toolName: string }
  | { type: "tool_execution_end"; toolCallId: string }
  | { type: "ui_prompt_start" | "ui_prompt_end" }
  | { type: "session_before_compact" | "session_compact" | "session_compact_failed" };

/** All that the status follows from. */
export interface StatusState {
  /** What the status is while nothing is going on. */
  readonly whenIdle: "starting" | "editor" | Outcome;
  /** The run in progress, and how it would end if it settled now. */
  readonly run?: { readonly startedAt: number; readonly outcome: Outcome };
  readonly tools: readonly { readonly callId: string; readonly name: string }[];
  readonly compacting: boolean;
  /** A flag, not a count: Pi merges overlapping dialogs into one pair of events. */
  readonly dialog: boolean;
  readonly lastRun?: LastRun;
}

/** The status as a record has it. */
export interface Status {
  status: Protocol["files"]["record"]["status"];
  reason: Reason | null;
}

const IDLE_STATUS: Record<StatusState["whenIdle"], Status> = {
  starting: { status: "unknown", reason: "starting" },
  editor: { status: "waiting", reason: "editor" },
  completed: { status: "finished", reason: null },
  error: { status: "error", reason: null },
  aborted: { status: "stopped", reason: "cancelled" },
};

export function initialState(lastRun?: LastRun): StatusState {
  return { whenIdle: "starting", tools: [], compacting: false, dialog: false, lastRun };
}

export function nextState(state: StatusState, event: StatusEvent, now: number): StatusState {
  const { run, tools } = state;
  switch (event.type) {
    case "session_start":
      return state.whenIdle === "starting" ? { ...state, whenIdle: "editor" } : state;
    case "session_shutdown": {
      // Only a change of session makes the last result a thing of the past.
      const sameSession = event.reason === "reload" || event.reason === "quit";
      return {
        ...initialState(state.lastRun),
        whenIdle: sameSession ? state.whenIdle : "starting",
      };
    }
    case "agent_start":
      // Retries and overflow recovery start the agent again within one run.
      return {
        ...state,
        whenIdle: "editor",
        run: { startedAt: run?.startedAt ?? now, outcome: "completed" },
      };
    case "turn_end":
    case "agent_before_settle":
      return run ? { ...state, run: { ...run, outcome: event.outcome } } : state;
    case "agent_settled":
      return settle(state, event.aborted, now);
    case "tool_execution_start": {
      const others = tools.filter((tool) => tool.callId !== event.toolCallId);
      return { ...state, tools: [...others, { callId: event.toolCallId, name: event.toolName }] };
    }
    case "tool_execution_end":
      return { ...state, tools: tools.filter((tool) => tool.callId !== event.toolCallId) };
    case "ui_prompt_start":
    case "ui_prompt_end":
      return { ...state, dialog: event.type === "ui_prompt_start" };
    case "session_before_compact":
    case "session_compact":
    case "session_compact_failed":
      // Not a run: /compact never settles.
      return { ...state, compacting: event.type === "session_before_compact" };
  }
}

/** Esc between retries ends as `error`: Pi reports it exactly as it does a final failure. */
function settle(state: StatusState, aborted: boolean, now: number): StatusState {
  const { run, lastRun } = state;
  const settled = { ...state, run: undefined, tools: [], compacting: false };
  if (!run) return settled;

  const outcome = aborted ? "aborted" : run.outcome;
  const n = (lastRun?.n ?? 0) + 1;
  // The clock may have been set back during the run.
  const started_at = Math.min(run.startedAt, now);
  return { ...settled, whenIdle: outcome, lastRun: { n, outcome, started_at, ended_at: now } };
}

export function statusOf(state: StatusState): Status {
  if (state.dialog) return { status: "waiting", reason: "dialog" };
  if (state.compacting) return { status: "running", reason: "compacting" };
  if (state.tools.length > 0) return { status: "running", reason: "tool" };
  if (state.run) return { status: "running", reason: "generating" };
  return IDLE_STATUS[state.whenIdle];
}
