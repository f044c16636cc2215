// Turns Pi's events into what it is doing. It is pure: the caller passes the time.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AnyActivity, EndedRun, Work } from "../../runtime/status/activity.ts";
import type { ToolCall } from "../../runtime/text/tool-calls.ts";
import { textOf } from "../api/messages.ts";

export type Outcome = EndedRun["outcome"];

/** What has the keyboard and waits. */
export interface StatusDialog {
  id?: string;
  /** A `screen` is one of Pi's own, which holds up no run. */
  kind: "question" | "screen" | "trust";
  summary: string;
}

/** Pi's events that bear on status, reduced to the fields that do, and some that Pi lacks. */
export type StatusEvent =
  | { type: "session_start" }
  | { type: "session_shutdown"; reason: string }
  | { type: "agent_start" }
  | { type: "turn_end" | "agent_before_settle"; outcome: Outcome; message?: AgentMessage }
  | { type: "agent_settled"; aborted: boolean }
  | { type: "tool_execution_start"; toolCallId: string; toolName: string; args?: unknown }
  | { type: "tool_execution_end"; toolCallId: string }
  | { type: "session_before_compact" | "session_compact" | "session_compact_failed" }
  | { type: "dialog_changed"; dialog?: StatusDialog }
  | { type: "shell_command_changed"; command?: string }
  | { type: "interrupt" };

/** All that the status follows from. */
export interface StatusState {
  /** What the status is while nothing is going on. */
  readonly whenIdle: "starting" | "editor" | "ended";
  /** The run in progress, and how it would end if it settled now. */
  readonly run?: {
    readonly startedAt: number;
    readonly outcome: Outcome;
    readonly isInterrupted?: boolean;
  };
  readonly tools: ToolCall[];
  readonly compacting: boolean;
  readonly dialog?: StatusDialog;
  /** The `!command` that the user is running. */
  readonly shellCommand?: string;
  /** What the model's latest message says, and its error. */
  readonly lastWords?: Pick<EndedRun, "text" | "error">;
  readonly lastRun?: Omit<EndedRun, "text"> & { ended_at: number };
}

export function initialState(lastRun?: StatusState["lastRun"]): StatusState {
  return { whenIdle: "starting", tools: [], compacting: false, lastRun };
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
        lastWords: state.lastWords,
        dialog: state.dialog,
      };
    }
    case "agent_start":
      // Retries and overflow recovery start the agent again within one run.
      return {
        ...state,
        whenIdle: "editor",
        lastWords: undefined,
        run: { startedAt: run?.startedAt ?? now, outcome: "completed" },
      };
    case "turn_end":
    case "agent_before_settle": {
      if (!run) return state;
      const lastWords = event.message ? lastWordsOf(event.message) : state.lastWords;
      return { ...state, run: { ...run, outcome: event.outcome }, lastWords };
    }
    case "interrupt":
      // Pi reports Esc between two retries exactly as it reports a final failure.
      return run?.outcome === "error" ? { ...state, run: { ...run, isInterrupted: true } } : state;
    case "agent_settled":
      return settle(state, event.aborted, now);
    case "tool_execution_start": {
      const others = tools.filter((tool) => tool.id !== event.toolCallId);
      const { toolCallId: id, toolName: name, args } = event;
      return { ...state, tools: [...others, { id, name, args }] };
    }
    case "tool_execution_end":
      return { ...state, tools: tools.filter((tool) => tool.id !== event.toolCallId) };
    case "dialog_changed":
      return { ...state, dialog: event.dialog };
    case "shell_command_changed":
      return { ...state, shellCommand: event.command };
    case "session_before_compact":
    case "session_compact":
    case "session_compact_failed":
      // Not a run: /compact never settles.
      return { ...state, compacting: event.type === "session_before_compact" };
  }
}

function settle(state: StatusState, aborted: boolean, now: number): StatusState {
  const { run, lastRun } = state;
  const settled = { ...state, run: undefined, tools: [], compacting: false };
  if (!run) return settled;

  const outcome = aborted || run.isInterrupted ? "aborted" : run.outcome;
  const n = (lastRun?.n ?? 0) + 1;
  // The clock may have been set back during the run.
  const started_at = Math.min(run.startedAt, now);
  return { ...settled, whenIdle: "ended", lastRun: { n, outcome, started_at, ended_at: now } };
}

export function activityOf(state: StatusState): AnyActivity {
  const { whenIdle, lastRun, lastWords } = state;
  const isBusy = state.run !== undefined || state.compacting || whenIdle === "starting";
  const dialog = state.dialog?.kind === "screen" && isBusy ? undefined : state.dialog;
  const work = workOf(state);
  return {
    isStarting: dialog ? dialog.kind === "trust" : whenIdle === "starting" && !work,
    dialog: dialog && { summary: dialog.summary, question: { id: dialog.id } },
    work,
    subagents: 0,
    lastRun: lastRun && { ...lastRun, text: "", ...lastWords },
    isFresh: whenIdle !== "ended",
  };
}

function workOf({ run, tools, compacting, shellCommand: command }: StatusState): Work | undefined {
  if (compacting) return { kind: "compaction", tools };
  if (run) return { kind: "model", tools };
  return tools.length > 0 || command !== undefined ? { kind: "other", tools, command } : undefined;
}

function lastWordsOf(message: AgentMessage): StatusState["lastWords"] {
  if (message.role !== "assistant") return undefined;
  return { text: textOf(message.content), error: message.errorMessage };
}
