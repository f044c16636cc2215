// Turns OpenCode 2's events, and what its terminal knows after them, into what it is doing. It is pure.
//
// Events come for every session of a server that all terminals share, as they share their tabs. So a
// session counts, with its subagents, only while it is on the screen and until the work that began there ends.

import type { Activity, EndedRun, Work } from "../runtime/status/activity.ts";
import type { ToolCall } from "../runtime/text/tool-calls.ts";
import type { ServerEvent } from "./api.d.ts";
import { dialogOf, type Request } from "./dialogs.ts";

/** One of the terminal's sessions, or a subagent's. */
export interface SeenSession {
  id: string;
  /** The session that is no subagent's, and that this one is or was started from. */
  root: string;
  title?: string;
  isRunning: boolean;
  isCompacting: boolean;
  /** The model's latest message in this run. */
  text: string;
  /** That message has not been written to its end. */
  isWriting: boolean;
  tools: ToolCall[];
  retry?: string;
  /** The `!command` that the user runs. */
  command?: string;
  /** Every other shell command that has not ended. */
  shells: string[];
}

/** The sessions and requests of the screen come first. The first screen has no session. */
export interface Seen {
  /** In milliseconds. */
  at: number;
  shown?: string;
  sessions: SeenSession[];
  requests: Request[];
}

export type StatusEvent =
  | ServerEvent
  | { type: "seen"; data: Seen }
  /** The terminal has been restored with this session, whose run the server may have resumed already. */
  | { type: "restored"; data: { sessionID: string } };

interface Run {
  /** It has begun since the last look. */
  isNew?: boolean;
  /** A compaction that the user has asked for is no run of the model's. */
  isOnlyCompaction?: boolean;
  hasReply?: boolean;
  end?: Pick<EndedRun, "outcome" | "error">;
  /** Its turn has ended before a subagent's, whose result will begin another. */
  awaitsSubagent?: boolean;
  /** The first look at which that result was due. */
  dueSince?: number;
}

export interface StatusState extends Seen {
  runs: ReadonlyMap<string, Run>;
  /** The roots in which work has begun on this screen. Any other work is another terminal's. */
  own: readonly string[];
  lastRun?: EndedRun;
  isFresh: boolean;
}

export const INITIAL_STATE: StatusState = {
  at: 0,
  sessions: [],
  requests: [],
  own: [],
  runs: new Map(),
  isFresh: true,
};

/** A subagent's result begins a turn at once. After this long, that turn has been missed or will not come. */
const RESULT_TIMEOUT_MS = 5000;
const END_MISSED = {
  outcome: "error",
  error: "its server did not say how the run ended",
} as const;

export function nextState(state: StatusState, event: StatusEvent): StatusState {
  if (event.type === "seen") return afterLook(state, event.data);
  if (event.type === "restored") return { ...state, own: [...state.own, event.data.sessionID] };
  const run = runAfter(event, (id) => state.runs.get(id));
  return run ? { ...state, runs: new Map(state.runs).set(event.data.sessionID, run) } : state;
}

/** The sessions that the next look has to cover, if `shown` is then on the screen. */
export function ownRoots(state: StatusState, shown: string | undefined): string[] {
  const { sessions, runs, own } = state;
  const busy = sessions.filter(({ id, command, shells }) => runs.has(id) || command || shells[0]);
  return [
    ...new Set([shown ?? [], own.filter((id) => busy.some(({ root }) => root === id))].flat()),
  ];
}

export function activityOf(state: StatusState): Activity {
  const { shown, sessions, requests, lastRun, isFresh } = state;
  const [request] = requests;
  const asker = sessions.find(({ id }) => id === request?.sessionID);
  const tab = sessions.find(({ id }) => id === asker?.root && id !== shown);
  return {
    dialog: request && dialogOf(request, asker?.tools ?? [], tab && (tab.title ?? tab.id)),
    work: workOf(state),
    backgroundCommands: sessions.flatMap(({ shells }) => shells),
    subagents: sessions.filter(({ id, root, isRunning }) => isRunning && id !== root).length,
    lastRun,
    isFresh,
  };
}

function runAfter(event: ServerEvent, runOf: (id: string) => Run | undefined): Run | undefined {
  const changed = (change: (run: Run) => Run) => {
    const run = runOf(event.data.sessionID) ?? {};
    return { ...run, ...change(run) };
  };
  switch (event.type) {
    case "session.execution.started":
      return changed((run) => ({
        end: undefined,
        isNew: !run.awaitsSubagent,
        awaitsSubagent: false,
      }));
    case "session.step.started":
      return changed(() => ({ hasReply: true, isOnlyCompaction: false }));
    case "session.compaction.started":
      return changed(({ hasReply }) => ({ isOnlyCompaction: !hasReply }));
    case "session.execution.succeeded":
      return changed(() => ({ end: { outcome: "completed" } }));
    case "session.execution.failed":
      return changed(() => ({ end: { outcome: "error", error: event.data.error.message } }));
    // A refused permission or question ends a run so too.
    case "session.execution.interrupted":
      return changed(() => ({ end: { outcome: "aborted" } }));
    default:
      return undefined;
  }
}

function afterLook(before: StatusState, seen: Seen): StatusState {
  const runs = new Map<string, Run>();
  const state = { ...before, ...seen, shown: seen.shown, runs, own: ownAfter(before, seen) };
  state.isFresh ||= seen.shown !== before.shown;
  for (const { id, root, isRunning, text } of seen.sessions) {
    const run = before.runs.get(id);
    if (isRunning) runs.set(id, { ...run, isNew: false, dueSince: undefined });
    if (isRunning || !run || id !== root) continue;
    const subagents = seen.sessions.filter((other) => other.root === id && other.id !== id);
    const wasStopped = subagents.some((it) => before.runs.get(it.id)?.end?.outcome === "aborted");
    const dueSince = subagents.some((it) => it.isRunning) ? undefined : (run.dueSince ?? seen.at);
    const isOverdue = seen.at - (dueSince ?? seen.at) > RESULT_TIMEOUT_MS;
    const goesOn = dueSince === undefined || (run.awaitsSubagent && !wasStopped && !isOverdue);
    const endOfWait = wasStopped ? { outcome: "aborted" as const } : END_MISSED;
    const end = run.awaitsSubagent ? endOfWait : (run.end ?? END_MISSED);
    if (goesOn && run.end?.outcome === "completed") {
      runs.set(id, { ...run, isNew: false, awaitsSubagent: true, dueSince });
    } else if (!run.isOnlyCompaction || end.outcome === "error") {
      state.lastRun = { n: (state.lastRun?.n ?? 0) + 1, session: id, text, ...end };
      state.isFresh = false;
    }
  }
  return state;
}

function ownAfter(before: StatusState, { shown, sessions }: Seen): string[] {
  const [was, is] = [before.sessions, sessions].map((all) => all.find(({ id }) => id === shown));
  const hasBegun = before.runs.get(shown ?? "")?.isNew || (was && !was.command && is?.command);
  const isOwn = (id: string) => before.own.includes(id) || (id === shown && hasBegun);
  return sessions.map(({ id }) => id).filter(isOwn);
}

function workOf({ sessions, runs }: StatusState): Work | undefined {
  const busy = sessions.filter(({ id }) => runs.has(id));
  const [main] = busy;
  if (!main) {
    const command = sessions.find((session) => session.command)?.command;
    return command ? { kind: "other", tools: [], command } : undefined;
  }
  return {
    kind: main.isCompacting ? "compaction" : "model",
    tools: busy.flatMap(({ tools }) => tools),
    text: main.isWriting ? main.text : undefined,
    delay: main.retry && `retrying: ${main.retry}`,
  };
}
