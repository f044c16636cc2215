// Turns OpenCode's events into what it is doing. It is pure.
//
// Events come for every session of its server, which other terminals may share. Only the sessions
// that this terminal has shown count, with their subagents.

import type {
  Message as MessageInfo,
  Part,
  PermissionRequest,
  QuestionRequest,
  SessionStatus,
} from "@opencode-ai/sdk/v2";
import type { Activity, EndedRun, Work } from "../runtime/status/activity.ts";
import {
  choiceDialog,
  permissionDialog,
  type Choice,
  type Dialog,
} from "../runtime/status/dialogs.ts";
import type { ToolCall } from "../runtime/text/tool-calls.ts";
import type { BusEvent, Failure } from "./api.d.ts";

const ABORTED = "MessageAbortedError";
/** What OpenCode tells the model of a `!command`. */
const USERS_COMMAND = "The following tool was executed by the user";

/** `shown` has the session on the screen, which is never a subagent's. The first screen has none. */
export type StatusEvent = BusEvent | { type: "shown"; sessionID?: string };

export type AnyRequest = PermissionRequest | QuestionRequest;

/** What a session does from turning busy until it is idle again. */
interface Run {
  retry?: string;
  tools: ToolCall[];
  /** The ids of calls whose arguments have not come yet. A permission may be asked a moment before they do. */
  comingCalls?: string[];
  isCompacting: boolean;
  hasCompacted: boolean;
  /** The run is a `!command`, with no model. */
  isUsersCommand?: boolean;
  /** The model's latest message, unless that is a compaction's summary. */
  reply?: { id: string; text: string; isFinal: boolean };
  failure?: Failure;
}

export interface StatusState {
  /** The session that each subagent's was started by. */
  parents: ReadonlyMap<string, string>;
  /** The run of each busy session. */
  runs: ReadonlyMap<string, Run>;
  requests: AnyRequest[];
  shown?: string;
  everShown: ReadonlySet<string>;
  /** The session whose last message asks for a compaction, which it is not yet busy with. */
  aboutToCompact?: string;
  /** A first prompt's run may end before OpenCode has left its first screen for that session. */
  endedEarly?: { id: string; run: Run };
  lastRun?: EndedRun;
  isFresh: boolean;
}

export const INITIAL_STATE: StatusState = {
  parents: new Map(),
  runs: new Map(),
  requests: [],
  everShown: new Set(),
  isFresh: true,
};

export function nextState(state: StatusState, event: StatusEvent): StatusState {
  return { ...state, ...changesFrom(state, event) };
}

export function activityOf(state: StatusState): Activity {
  const { runs, parents, lastRun, isFresh } = state;
  const [request] = ownRequests(state);
  const busy = [...runs.keys()].filter((id) => isOwn(state, id));
  return {
    dialog: request && dialogOf(request, runs.get(request.sessionID)),
    work: workOf(state, busy),
    subagents: busy.filter((id) => parents.has(id)).length,
    lastRun,
    isFresh,
  };
}

/** This terminal's open requests. Those of the session on the screen come first. */
export function ownRequests(state: StatusState): AnyRequest[] {
  const isOffScreen = ({ sessionID }: AnyRequest) =>
    Number(rootOf(state, sessionID) !== state.shown);
  const own = state.requests.filter(({ sessionID }) => isOwn(state, sessionID));
  return own.toSorted((a, b) => isOffScreen(a) - isOffScreen(b));
}

/** This terminal's sessions that are at work, without their subagents. */
export function busySessions({ runs, everShown }: StatusState): string[] {
  return [...runs.keys()].filter((id) => everShown.has(id));
}

function choicesOf({ questions }: QuestionRequest): Choice[] {
  return questions.map(({ question, options, multiple = false, custom = true }) => {
    return { question, options, takesSeveral: multiple, takesText: custom };
  });
}

function changesFrom(state: StatusState, event: StatusEvent): Partial<StatusState> {
  if (event.type === "shown") return afterShowing(state, event.sessionID);
  const { type, properties } = event;
  switch (type) {
    case "session.created":
    case "session.updated": {
      const { id, parentID } = properties.info;
      return parentID ? { parents: new Map(state.parents).set(id, parentID) } : {};
    }
    case "session.deleted": {
      const { id } = properties.info;
      const requests = state.requests.filter(({ sessionID }) => sessionID !== id);
      return { runs: without(state.runs, id), requests };
    }
    case "session.status":
      return afterStatus(state, properties.sessionID, properties.status);
    case "session.error":
      return afterFailure(state, properties.sessionID ?? "", properties.error);
    case "message.updated":
      return withRun(state, properties.sessionID, (run) => afterMessage(run, properties.info));
    case "message.part.updated": {
      const { sessionID, part } = properties;
      if (part.type === "compaction" && !state.runs.has(sessionID)) {
        return { aboutToCompact: sessionID };
      }
      return withRun(state, sessionID, (run) => afterPart(run, part));
    }
    case "permission.asked":
    case "question.asked":
      return { requests: [...state.requests.filter(({ id }) => id !== properties.id), properties] };
    case "permission.replied":
    case "question.replied":
    case "question.rejected":
      return { requests: state.requests.filter(({ id }) => id !== properties.requestID) };
  }
}

function afterShowing(state: StatusState, shown: string | undefined): Partial<StatusState> {
  if (shown === state.shown) return {};
  const everShown = shown === undefined ? state.everShown : new Set(state.everShown).add(shown);
  const { endedEarly } = state;
  const isItsRun = endedEarly && endedEarly.id === shown;
  const ended = isItsRun ? afterRun({ ...state, everShown }, endedEarly.id, endedEarly.run) : {};
  return { shown, everShown, isFresh: true, endedEarly: undefined, ...ended };
}

function afterStatus(state: StatusState, id: string, status: SessionStatus): Partial<StatusState> {
  const run = state.runs.get(id);
  if (status.type === "idle") {
    // It may be said twice.
    return run ? { runs: without(state.runs, id), ...afterRun(state, id, run) } : {};
  }
  const isCompacting = state.aboutToCompact === id;
  const begun = run ?? { tools: [], isCompacting, hasCompacted: isCompacting };
  const retry = status.type === "retry" ? status.message : undefined;
  const aboutToCompact = isCompacting ? undefined : state.aboutToCompact;
  return { runs: new Map(state.runs).set(id, { ...begun, retry }), aboutToCompact };
}

/** A prompt can fail before its session has turned busy, as for a model that does not exist. */
function afterFailure(
  state: StatusState,
  id: string,
  failure: Failure | undefined,
): Partial<StatusState> {
  if (state.runs.has(id)) return withRun(state, id, () => ({ failure }));
  if (!failure || failure.name === ABORTED) return {};
  return afterRun(state, id, { tools: [], isCompacting: false, hasCompacted: false, failure });
}

function afterRun(state: StatusState, id: string, run: Run): Partial<StatusState> {
  const { shown, everShown, lastRun } = state;
  const { reply, failure, hasCompacted, isUsersCommand } = run;
  const hadNoPrompt = !failure && (isUsersCommand === true || (hasCompacted && !reply));
  if (hadNoPrompt) return {};
  if (!everShown.has(id)) return shown === undefined ? { endedEarly: { id, run } } : {};
  const outcome = outcomeOf(run);
  const error = outcome === "error" ? (failure?.data?.message ?? failure?.name) : undefined;
  return {
    lastRun: { n: (lastRun?.n ?? 0) + 1, session: id, outcome, text: reply?.text ?? "", error },
    isFresh: false,
  };
}

/** A refused permission or question ends a run with no error, and with no final reply. */
function outcomeOf({ reply, failure }: Run): EndedRun["outcome"] {
  if (failure) return failure.name === ABORTED ? "aborted" : "error";
  return reply?.isFinal ? "completed" : "aborted";
}

function afterMessage(run: Run, message: MessageInfo): Partial<Run> {
  const { reply } = run;
  // A later message has a greater id.
  if (message.role !== "assistant" || (reply && message.id < reply.id)) return {};
  const { id, summary, finish } = message;
  if (summary === true) return { isCompacting: true, hasCompacted: true };
  const isFinal = finish !== undefined && finish !== "tool-calls";
  if (reply?.id === id) return { reply: { ...reply, isFinal } };
  // A command has one reply. A second is to a prompt that came meanwhile.
  const isUsersCommand = run.isUsersCommand && !reply;
  // The model goes on, so an earlier failure, such as an overflow, did not end the run.
  return {
    reply: { id, text: "", isFinal },
    isCompacting: false,
    failure: undefined,
    isUsersCommand,
  };
}

function afterPart({ reply, tools, comingCalls = [] }: Run, part: Part): Partial<Run> {
  if (part.type === "compaction") return { isCompacting: true, hasCompacted: true };
  if (part.type === "text" && part.synthetic && part.text === USERS_COMMAND) {
    return { isUsersCommand: !reply };
  }
  if (part.type === "text" && part.messageID === reply?.id) {
    return { reply: { ...reply, text: part.text } };
  }
  if (part.type !== "tool") return {};
  const others = tools.filter(({ id }) => id !== part.callID);
  const call = { id: part.callID, name: part.tool, args: part.state.input };
  const othersComing = comingCalls.filter((id) => id !== part.callID);
  return {
    tools: part.state.status === "running" ? [...others, call] : others,
    comingCalls: part.state.status === "pending" ? [...othersComing, part.callID] : othersComing,
  };
}

function withRun(
  state: StatusState,
  id: string,
  change: (run: Run) => Partial<Run>,
): Partial<StatusState> {
  const run = state.runs.get(id);
  return run ? { runs: new Map(state.runs).set(id, { ...run, ...change(run) }) } : {};
}

function workOf(state: StatusState, busy: string[]): Work | undefined {
  const sessions = busySessions(state);
  const main = state.runs.get(sessions.find((id) => id === state.shown) ?? sessions[0] ?? "");
  if (!main) return undefined;
  // Until it has a reply, a run may yet turn out to be a `!command`.
  const kind = main.reply && !main.isUsersCommand ? "model" : "other";
  return {
    kind: main.isCompacting ? "compaction" : kind,
    tools: busy.flatMap((id) => state.runs.get(id)?.tools ?? []),
    delay: main.retry === undefined ? undefined : `retrying: ${main.retry}`,
  };
}

function dialogOf(request: AnyRequest, run: Run | undefined): Dialog | undefined {
  if ("questions" in request) return choiceDialog(request.id, choicesOf(request));
  const { id, permission, patterns, metadata, tool } = request;
  if (tool && run?.comingCalls?.includes(tool.callID)) return undefined;
  const call = run?.tools.find((running) => running.id === tool?.callID);
  const always = scopeOf(request);
  if (!call) {
    // A shell command says it all. Otherwise the patterns name the files or addresses.
    const args = "command" in metadata ? metadata : { pattern: patterns.join(", "), ...metadata };
    return permissionDialog(id, { name: permission, args }, { always });
  }
  const rule = permission === call.name ? undefined : `${permission} ${patterns.join(", ")}`;
  // The call does not say what a file had before.
  const change = "diff" in metadata ? String(metadata.diff) : undefined;
  return permissionDialog(id, call, { rule, change, always });
}

function scopeOf({ permission, always }: PermissionRequest): string | undefined {
  if (always.length === 0) return undefined;
  const what = always.includes("*") ? `every ${permission}` : `${permission}: ${always.join(", ")}`;
  return `${what}, until OpenCode is restarted`;
}

function isOwn(state: StatusState, id: string): boolean {
  return state.everShown.has(rootOf(state, id));
}

function rootOf(state: StatusState, id: string): string {
  const parent = state.parents.get(id);
  return parent === undefined ? id : rootOf(state, parent);
}

function without(runs: ReadonlyMap<string, Run>, id: string): Map<string, Run> {
  return new Map([...runs].filter(([other]) => other !== id));
}
