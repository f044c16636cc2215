// Turns Pi's events into a status. It is pure: the caller passes the time.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { describeCall } from "../../runtime/tool-calls.ts";
import type { LastRun, Protocol, Reason } from "../../runtime/protocol.d.ts";

export type Outcome = "completed" | "error" | "aborted";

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
  | { type: "hold_changed"; hold?: string }
  | { type: "left_unfinished"; summary: string; isNews: boolean }
  | { type: "interrupt" };

/** All that the status follows from. */
export interface StatusState {
  /** What the status is while nothing is going on. */
  readonly whenIdle: "starting" | "editor" | Outcome;
  /** The run in progress, and how it would end if it settled now. */
  readonly run?: {
    readonly startedAt: number;
    readonly outcome: Outcome;
    readonly isInterrupted?: boolean;
  };
  readonly tools: readonly {
    readonly callId: string;
    readonly name: string;
    readonly summary: string;
  }[];
  readonly compacting: boolean;
  readonly dialog?: StatusDialog;
  /** Why a restored Pi takes no turn until a person agrees. */
  readonly hold?: string;
  /** The `!command` that the user is running. */
  readonly shellCommand?: string;
  /** The error or the last line of the model's latest message. */
  readonly lastWords?: string;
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
        hold: state.hold,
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
      const others = tools.filter((tool) => tool.callId !== event.toolCallId);
      const { toolCallId: callId, toolName: name, args } = event;
      return {
        ...state,
        tools: [...others, { callId, name, summary: describeCall({ name, args }) }],
      };
    }
    case "tool_execution_end":
      return { ...state, tools: tools.filter((tool) => tool.callId !== event.toolCallId) };
    case "dialog_changed":
      return { ...state, dialog: event.dialog };
    case "hold_changed":
      return { ...state, hold: event.hold };
    case "left_unfinished": {
      // A run that a restart has cut off counts as one that failed.
      const cutOff = event.isNews ? { startedAt: now, outcome: "error" as const } : undefined;
      return settle(
        { ...state, run: cutOff, whenIdle: "error", lastWords: event.summary },
        false,
        now,
      );
    }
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
  return { ...settled, whenIdle: outcome, lastRun: { n, outcome, started_at, ended_at: now } };
}

export function statusOf(state: StatusState): Status {
  const dialog = blockingDialog(state);
  if (dialog) {
    return dialog.kind === "trust" ? IDLE_STATUS.starting : { status: "waiting", reason: "dialog" };
  }
  if (state.hold) return { status: "waiting", reason: "dialog" };
  if (state.compacting) return { status: "running", reason: "compacting" };
  if (state.tools.length > 0) return { status: "running", reason: "tool" };
  if (state.run) return { status: "running", reason: "generating" };
  if (state.shellCommand !== undefined) return { status: "running", reason: "tool" };
  return IDLE_STATUS[state.whenIdle];
}

/** Why the status is what it is, in words from the conversation. */
export function detailOf(state: StatusState): string | undefined {
  const { status, reason } = statusOf(state);
  const dialog = blockingDialog(state);
  if (dialog ?? state.hold) return dialog?.summary ?? state.hold;
  if (reason === "tool") return state.tools.at(-1)?.summary ?? `! ${state.shellCommand ?? ""}`;
  return status === "finished" || status === "error" ? state.lastWords : undefined;
}

export function blockingDialog({
  dialog,
  run,
  compacting,
  whenIdle,
}: StatusState): StatusDialog | undefined {
  const isBusy = run !== undefined || compacting || whenIdle === "starting";
  return dialog?.kind === "screen" && isBusy ? undefined : dialog;
}

function lastWordsOf(message: AgentMessage): string | undefined {
  if (message.role !== "assistant") return undefined;
  if (message.errorMessage) return errorInBrief(message.errorMessage);
  const lines = message.content.flatMap((block) =>
    block.type === "text" ? block.text.split("\n") : [],
  );
  // A closing fence or a rule says nothing.
  return lines.findLast((line) => /[^\s`~*_=|-]/.test(line));
}

/** Providers answer such as `400 {"error":{"message":"no credit"}}`, which becomes `400: no credit`. */
function errorInBrief(error: string): string {
  const [, code, message] = /^(\d{3})\b.*?"message":\s*"((?:[^"\\]|\\.)+)"/s.exec(error) ?? [];
  return code && message ? `${code}: ${message.replaceAll('\\"', '"')}` : error;
}
