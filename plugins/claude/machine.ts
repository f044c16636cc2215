// Turns Claude Code's events into what it is doing. It is pure.
//
// `session.state` says whether it is idle, busy or waiting, and is the only sign that a dialog has
// been answered. The other events say with what, and how a run ended.

import type { Activity, EndedRun, Work } from "../runtime/status/activity.ts";
import type { Dialog } from "../runtime/status/dialogs.ts";
import { describeCall, type ToolCall } from "../runtime/text/tool-calls.ts";
import type { SessionState } from "./api.d.ts";
import { dialogOf, type PermissionRequest } from "./requests.ts";

const PERMISSION = "permission prompt";

export type StatusEvent =
  | ({ type: "state" } & SessionState)
  | { type: "turn_start"; turnId: string; agentId?: string }
  | { type: "turn_complete"; reason: string; answer: string; agentId?: string }
  | { type: "tool_start"; call: ToolCall }
  | { type: "tool_end"; ids: string[] }
  | { type: "request"; request: PermissionRequest }
  /** The request can no longer be answered from here, though its dialog may still be open. */
  | { type: "request_released"; id: string }
  /** Another hook has answered the request. */
  | { type: "request_decided"; id: string }
  /** The permission dialog is on the screen. Without a call, Claude Code has not said for which. */
  | { type: "drawn"; call?: ToolCall }
  | { type: "background_start"; command: string }
  | { type: "background_list"; commands: string[] }
  | { type: "failure"; message: string }
  | { type: "interrupt" | "compaction_start" | "compaction_end" | "session_change" | "command" }
  | { type: "session_moved"; hasMoved: boolean }
  /** No event has come for some seconds, so none is on its way. */
  | { type: "quiet" };

interface OpenRequest extends PermissionRequest {
  /** The tool call that waits on the request. */
  callId?: string;
  /** The request's call has ended, which is often heard before the state has changed. */
  hasEnded: boolean;
}

export interface StatusState {
  /** `menu` is a dialog of Claude Code's own, which hides whether it is busy. */
  status: "idle" | "busy" | "waiting" | "menu";
  waitingFor?: string;
  /** The user has just run a slash command, so a menu is one that they have asked for. */
  hasRunCommand: boolean;
  /** Counts the dialogs, to name those that come with no request. */
  dialogCount: number;
  /** The main conversation's running turn. */
  turnId?: string;
  subagents: string[];
  tools: ToolCall[];
  requests: OpenRequest[];
  /** The call that the permission dialog on the screen asks about. */
  drawn?: ToolCall;
  /** A permission dialog has opened, and is about to say for which call. */
  expectsDrawing: boolean;
  backgroundCommands: string[];
  isCompacting: boolean;
  /** A background agent has ended. Claude Code is idle for a moment, and then takes up its result. */
  expectsTurn: boolean;
  /** How the run ends, unless another turn follows. */
  ending?: Pick<EndedRun, "outcome" | "text">;
  error?: string;
  isInterrupted: boolean;
  lastRun?: EndedRun;
  isFresh: boolean;
  /** The session goes on in a background process, which has a row of its own. */
  hasMoved: boolean;
}

export const INITIAL_STATE: StatusState = {
  status: "idle",
  hasRunCommand: false,
  dialogCount: 0,
  subagents: [],
  tools: [],
  requests: [],
  expectsDrawing: false,
  backgroundCommands: [],
  isCompacting: false,
  expectsTurn: false,
  isInterrupted: false,
  isFresh: true,
  hasMoved: false,
};

export function nextState(state: StatusState, event: StatusEvent): StatusState {
  return endRunIfOver({ ...state, ...changesFrom(state, event) });
}

export function activityOf(state: StatusState): Activity {
  const { backgroundCommands, subagents, lastRun, isFresh } = state;
  return {
    unknownBecause: state.hasMoved ? "its session has moved to the background" : undefined,
    dialog: dialogOnScreen(state),
    work: isAtWork(state) ? workOf(state) : undefined,
    backgroundCommands,
    subagents: subagents.length,
    lastRun,
    isFresh,
  };
}

function dialogOnScreen(state: StatusState): Dialog | undefined {
  const { status, waitingFor, dialogCount, requests, drawn } = state;
  const open = stillOpen(state);
  if (status === "waiting" && waitingFor === PERMISSION && drawn) {
    const request = open.find(({ callId }) => callId === drawn.id);
    // Claude Code keeps some dialogs from every hook, as when its own check of a call has failed.
    return dialogOf([request ?? { ...drawn, isAnswerable: false }], waitingFor, drawn.id);
  }
  const hasBeenAnswered = open.length === 0 && requests.length > 0;
  const isUnclear = state.expectsDrawing && open.length !== 1;
  const isAboutRun = status === "waiting" && !hasBeenAnswered && !isUnclear;
  const isAsking = isAboutRun || (status === "menu" && !state.hasRunCommand);
  return isAsking ? dialogOf(open, waitingFor, `dialog-${dialogCount}`) : undefined;
}

function changesFrom(state: StatusState, event: StatusEvent): Partial<StatusState> {
  switch (event.type) {
    case "state":
      return afterStateChange(state, event);
    case "turn_start":
      if (event.agentId) {
        return { subagents: [...without(state.subagents, event.agentId), event.agentId] };
      }
      return { turnId: event.turnId, expectsTurn: false, error: undefined, isInterrupted: false };
    case "turn_complete":
      if (event.agentId) return afterSubagent(state, event.agentId);
      return {
        turnId: undefined,
        isCompacting: false,
        ending: { outcome: outcomeOf(event.reason), text: event.answer },
        // An interrupted tool has no end of its own. Those of background agents go on.
        tools: state.subagents.length > 0 && event.reason === "answer" ? state.tools : [],
      };
    case "tool_start":
      return { tools: [...state.tools, event.call], isCompacting: false };
    case "tool_end":
      return afterTools(state, event.ids);
    case "request":
      return { requests: [...stillOpen(state), opened(event.request, state)] };
    case "request_released":
      return withRequest(state, event.id, { isAnswerable: false });
    case "request_decided":
      return withRequest(state, event.id, { hasEnded: true });
    case "drawn":
      return event.call ? afterDrawing(state, event.call) : { expectsDrawing: false };
    case "background_start":
      return { backgroundCommands: [...state.backgroundCommands, event.command] };
    case "background_list":
      return { backgroundCommands: event.commands };
    case "failure":
      return { error: event.message };
    case "interrupt":
      return { isInterrupted: true };
    case "compaction_start":
      return { isCompacting: true };
    case "compaction_end":
      return { isCompacting: false };
    case "session_change":
      return { isFresh: true };
    case "command":
      return { hasRunCommand: true };
    case "session_moved":
      return { hasMoved: event.hasMoved };
    case "quiet":
      return {
        expectsTurn: false,
        hasRunCommand: state.hasRunCommand && state.status === "menu",
        requests: state.status === "waiting" || state.status === "menu" ? stillOpen(state) : [],
      };
  }
}

function afterStateChange(
  state: StatusState,
  { status, waitingFor }: SessionState,
): Partial<StatusState> {
  if (status === "idle") {
    return {
      status,
      requests: [],
      drawn: undefined,
      tools: [],
      subagents: [],
      isCompacting: false,
    };
  }
  if (status === "waiting") {
    const dialogCount = state.dialogCount + 1;
    const kind = waitingFor === "dialog open" ? "menu" : status;
    const expectsDrawing = waitingFor === PERMISSION;
    return { status: kind, waitingFor, dialogCount, expectsDrawing, requests: stillOpen(state) };
  }
  if (state.status !== "waiting") return { status };
  // One dialog has been answered. A later request may be for the next one, which is not drawn yet.
  const { drawn, requests } = state;
  const rest = drawn ? requests.filter(({ callId }) => callId !== drawn.id) : requests.slice(1);
  return { status, drawn: undefined, requests: rest.filter(({ hasEnded }) => !hasEnded) };
}

/** With several dialogs, the next one's drawing is the only sign that the last has been answered. */
function afterDrawing(state: StatusState, call: ToolCall): Partial<StatusState> {
  const { drawn, requests } = state;
  const isAnswered = ({ callId }: OpenRequest) =>
    drawn && callId === drawn.id && callId !== call.id;
  const rest = requests.filter((open) => !isAnswered(open));
  // A hook may have changed the arguments since the call began.
  const unmatched = rest.find((open) => !open.callId && describeCall(open) === describeCall(call));
  const matched = rest.map((open) => (open === unmatched ? { ...open, callId: call.id } : open));
  return { drawn: call, expectsDrawing: false, requests: matched };
}

function afterSubagent(
  { subagents, turnId, expectsTurn }: StatusState,
  agentId: string,
): Partial<StatusState> {
  const isInBackground = turnId === undefined && subagents.includes(agentId);
  return { subagents: without(subagents, agentId), expectsTurn: expectsTurn || isInBackground };
}

function afterTools(state: StatusState, ids: string[]): Partial<StatusState> {
  const { tools, requests, drawn } = state;
  const isAmongThem = (id: string | undefined) => id !== undefined && ids.includes(id);
  return {
    drawn: isAmongThem(drawn?.id) ? undefined : drawn,
    tools: tools.filter(({ id }) => !isAmongThem(id)),
    requests: requests.map((open) =>
      isAmongThem(open.callId) ? { ...open, hasEnded: true } : open,
    ),
  };
}

/** A request does not name its call, so that is found by its tool and arguments. */
function opened(request: PermissionRequest, state: StatusState): OpenRequest {
  const taken = stillOpen(state).map(({ callId }) => callId);
  const alike = state.tools.filter(
    (tool) => !taken.includes(tool.id) && describeCall(tool) === describeCall(request),
  );
  const hasSameArguments = ({ args }: ToolCall) =>
    JSON.stringify(args) === JSON.stringify(request.args);
  const call = alike.find(hasSameArguments) ?? alike.at(-1);
  return { ...request, callId: call?.id, hasEnded: false };
}

function withRequest(
  { requests }: StatusState,
  id: string,
  change: Partial<OpenRequest>,
): Partial<StatusState> {
  return { requests: requests.map((open) => (open.id === id ? { ...open, ...change } : open)) };
}

function stillOpen({ requests }: StatusState): OpenRequest[] {
  return requests.filter(({ hasEnded }) => !hasEnded);
}

function endRunIfOver(state: StatusState): StatusState {
  const { ending, isInterrupted, lastRun } = state;
  if (!ending || isAtWork(state)) return state;
  // A turn that a denied permission has cut short counts as answered, to Claude Code.
  const outcome = isInterrupted ? "aborted" : ending.outcome;
  const error = outcome === "error" ? state.error : undefined;
  const ended = { n: (lastRun?.n ?? 0) + 1, outcome, text: ending.text, error };
  return { ...state, ending: undefined, lastRun: ended, isFresh: false };
}

function isAtWork({ status, turnId, subagents, expectsTurn }: StatusState): boolean {
  if (turnId !== undefined || expectsTurn) return true;
  return status === "menu" ? subagents.length > 0 : status !== "idle";
}

function workOf({ isCompacting, turnId, ending, tools }: StatusState): Work {
  if (isCompacting) return { kind: "compaction", tools };
  return { kind: turnId !== undefined || ending ? "model" : "other", tools };
}

function outcomeOf(reason: string): EndedRun["outcome"] {
  if (reason === "answer") return "completed";
  return reason === "aborted" ? "aborted" : "error";
}

function without(ids: string[], id: string): string[] {
  return ids.filter((other) => other !== id);
}
