// Pi's events in, a status out. Pure: the caller passes the time.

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

export interface Machine {
  /** What shows when nothing is going on. */
  readonly resting: "starting" | "editor" | Outcome;
  /** The run in progress, and how it would end if it settled now. */
  readonly run?: { readonly startedAt: number; readonly outcome: Outcome };
  readonly tools: readonly { readonly callId: string; readonly name: string }[];
  readonly compacting: boolean;
  /** A flag, not a count: Pi merges overlapping dialogs into one pair of events. */
  readonly dialog: boolean;
  readonly lastRun?: LastRun;
}

export interface Shown {
  status: Protocol["files"]["record"]["status"];
  reason: Reason | null;
}

const RESTING: Record<Machine["resting"], Shown> = {
  starting: { status: "unknown", reason: "starting" },
  editor: { status: "waiting", reason: "editor" },
  completed: { status: "finished", reason: null },
  error: { status: "error", reason: null },
  aborted: { status: "stopped", reason: "cancelled" },
};

export function starting(lastRun?: LastRun): Machine {
  return { resting: "starting", tools: [], compacting: false, dialog: false, lastRun };
}

export function step(machine: Machine, event: StatusEvent, now: number): Machine {
  const { run, tools } = machine;
  switch (event.type) {
    case "session_start":
      return machine.resting === "starting" ? { ...machine, resting: "editor" } : machine;
    case "session_shutdown": {
      // Only a change of session makes the last result a thing of the past.
      const sameSession = event.reason === "reload" || event.reason === "quit";
      return { ...starting(machine.lastRun), resting: sameSession ? machine.resting : "starting" };
    }
    case "agent_start":
      // Retries and overflow recovery start the agent again within one run.
      return {
        ...machine,
        resting: "editor",
        run: { startedAt: run?.startedAt ?? now, outcome: "completed" },
      };
    case "turn_end":
    case "agent_before_settle":
      return run ? { ...machine, run: { ...run, outcome: event.outcome } } : machine;
    case "agent_settled":
      return settle(machine, event.aborted, now);
    case "tool_execution_start": {
      const others = tools.filter((tool) => tool.callId !== event.toolCallId);
      return { ...machine, tools: [...others, { callId: event.toolCallId, name: event.toolName }] };
    }
    case "tool_execution_end":
      return { ...machine, tools: tools.filter((tool) => tool.callId !== event.toolCallId) };
    case "ui_prompt_start":
    case "ui_prompt_end":
      return { ...machine, dialog: event.type === "ui_prompt_start" };
    case "session_before_compact":
    case "session_compact":
    case "session_compact_failed":
      // Not a run: /compact never settles.
      return { ...machine, compacting: event.type === "session_before_compact" };
  }
}

/** Esc between retries ends as `error`: Pi reports it exactly as it does a final failure. */
function settle(machine: Machine, aborted: boolean, now: number): Machine {
  const { run, lastRun } = machine;
  const idle = { ...machine, run: undefined, tools: [], compacting: false };
  if (!run) return idle;

  const outcome = aborted ? "aborted" : run.outcome;
  const n = (lastRun?.n ?? 0) + 1;
  // The clock may have been set back during the run.
  const started_at = Math.min(run.startedAt, now);
  return { ...idle, resting: outcome, lastRun: { n, outcome, started_at, ended_at: now } };
}

export function shown(machine: Machine): Shown {
  if (machine.dialog) return { status: "waiting", reason: "dialog" };
  if (machine.compacting) return { status: "running", reason: "compacting" };
  if (machine.tools.length > 0) return { status: "running", reason: "tool" };
  if (machine.run) return { status: "running", reason: "generating" };
  return RESTING[machine.resting];
}
