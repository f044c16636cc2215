// Turns the events of one terminal's threads into what its Codex is doing. It is pure.
//
// A thread that the terminal has opened is a conversation. Any other is a subagent's or a side
// conversation, and may go on after the turn that started it.

import type { Activity, EndedRun, Work } from "../runtime/status/activity.ts";
import { onlyInPane, plainDialog, type Dialog } from "../runtime/status/dialogs.ts";
import type { Event, Item, Request, ThreadStatus, Turn } from "./api.d.ts";
import { callOf, errorText, isUsersCommand, outcomeOf, scriptOf } from "./items.ts";
import { dialogOf } from "./requests.ts";

type Own<Method, Params = unknown> = { method: Method; params: { threadId: string } & Params };

export type StatusEvent =
  | Event
  /** The terminal shows this thread from now on. */
  | Own<"shown">
  /** A subscription has begun, perhaps after the first item of the thread's turn. */
  | Own<"joined">
  /** The thread's status has said for a while that it waits for a person. */
  | Own<"waiting", { flags: NonNullable<ThreadStatus["activeFlags"]> }>
  /** These are the thread's commands that still run, by their items. */
  | Own<"background", { itemIds: string[] }>;

/** A turn that is under way. */
interface Run {
  /** Only a subscriber is told it. */
  turnId?: string;
  /** The items that have begun and not ended. */
  items: Item[];
  /** The turn has had nothing but a compaction or a `!command`. Absent before its first item. */
  isAside?: boolean;
  isJoinedLate?: boolean;
  reply?: { text: string; isPlan: boolean };
  /** The answer that is being written. */
  unfinishedText?: string;
  retry?: string;
  /** What it waits for, of which no request has come. */
  waitsFor?: string;
}

export interface StatusState {
  shown?: string;
  conversations: ReadonlySet<string>;
  runs: ReadonlyMap<string, Run>;
  requests: Request[];
  /** The threads with an active goal, which begins one turn after another without a prompt. */
  withGoal: string[];
  /** The commands that the model has gone on without. */
  background: { threadId: string; id: string; command: string }[];
  /** A conversation's turn that has ended. Its run lasts while a subagent works. */
  ending?: Omit<EndedRun, "n">;
  lastRun?: EndedRun;
  isFresh: boolean;
}

export const INITIAL_STATE: StatusState = {
  conversations: new Set(),
  runs: new Map(),
  requests: [],
  withGoal: [],
  background: [],
  isFresh: true,
};

export function nextState(before: StatusState, event: StatusEvent): StatusState {
  const state = { ...before, ...changesFrom(before, event) };
  const { ending, runs, conversations, lastRun } = state;
  if (!ending || [...runs.keys()].some((id) => !conversations.has(id))) return state;
  const ended = { ...ending, n: (lastRun?.n ?? 0) + 1 };
  return { ...state, ending: undefined, lastRun: ended, isFresh: false };
}

export function activityOf(state: StatusState): Activity {
  const { runs, conversations, background, lastRun, isFresh } = state;
  return {
    dialog: openDialog(state),
    work: workOf(state),
    backgroundCommands: background.map(({ command }) => command),
    subagents: [...runs.keys()].filter((id) => !conversations.has(id)).length,
    lastRun,
    isFresh,
  };
}

function changesFrom(state: StatusState, event: StatusEvent): Partial<StatusState> {
  const { method, params } = event;
  const { threadId } = params;
  const run = state.runs.get(threadId);
  const withRun = (changes: Partial<Run>) => ({
    runs: new Map(state.runs).set(threadId, { items: [], ...run, ...changes }),
  });
  switch (method) {
    case "shown": {
      const conversations = new Set(state.conversations).add(threadId);
      return threadId === state.shown ? {} : { shown: threadId, conversations, isFresh: true };
    }
    case "thread/status/changed":
      return params.status.type === "active" ? withRun({ waitsFor: undefined }) : {};
    case "joined":
      return run ? withRun({ isJoinedLate: true }) : {};
    case "waiting": {
      const waitsFor = params.flags.includes("waitingOnApproval") ? "an approval" : "an answer";
      return run && !state.requests.some(isOf(threadId)) ? withRun({ waitsFor }) : {};
    }
    case "thread/goal/updated":
    case "thread/goal/cleared": {
      const others = state.withGoal.filter((id) => id !== threadId);
      return { withGoal: params.goal?.status === "active" ? [...others, threadId] : others };
    }
    case "turn/started":
      return withRun({ turnId: params.turn.id });
    case "turn/completed":
      return run ? afterTurn(state, threadId, run, params.turn) : {};
    case "thread/closed":
      return { ...without(state, threadId), background: stillRunning(state, threadId, []) };
    case "background":
      return { background: stillRunning(state, threadId, params.itemIds) };
    case "item/started": {
      const { item } = params;
      const isAside = item.type === "contextCompaction" || isUsersCommand(item);
      const begun = { isAside: isAside && run?.isAside !== false, retry: undefined };
      // The model speaks again only once each of its calls has returned.
      const isModels = item.type === "agentMessage" || item.type === "reasoning";
      const left = run?.items.filter((other) => isModels && !isUsersCommand(other)) ?? [];
      const items = [...(run?.items ?? []).filter((other) => !left.includes(other)), item];
      const background = [...state.background, ...commandsAmong(left, threadId)];
      return run ? { ...withRun({ ...begun, items }), background } : {};
    }
    case "item/completed": {
      const { item } = params;
      const background = state.background.filter(({ id }) => id !== item.id);
      if (!run) return { background };
      const items = run.items.filter(({ id }) => id !== item.id);
      const reply = replyAfter(run.reply, item);
      return { ...withRun({ items, reply, unfinishedText: undefined }), background };
    }
    case "item/agentMessage/delta":
      return run ? withRun({ unfinishedText: (run.unfinishedText ?? "") + params.delta }) : {};
    case "error":
      return run && params.willRetry ? withRun({ retry: errorText(params.error) }) : {};
    case "serverRequest/resolved":
      return { requests: state.requests.filter(({ id }) => id !== params.requestId) };
    case "item/commandExecution/requestApproval":
    case "item/fileChange/requestApproval":
    case "item/permissions/requestApproval":
    case "item/tool/requestUserInput":
    case "mcpServer/elicitation/request":
      // A new subscriber is sent an open request again.
      return { requests: [...state.requests.filter(({ id }) => id !== event.id), event] };
    default:
      return {};
  }
}

function afterTurn(state: StatusState, threadId: string, run: Run, turn: Turn) {
  const outcome = outcomeOf(turn);
  if (!outcome) return {};
  const background = [...state.background, ...commandsAmong(run.items, threadId)];
  const rest = { ...without(state, threadId), background };
  if (!state.conversations.has(threadId) || (run.isAside && outcome !== "error")) return rest;
  const { text = "", isPlan } = run.reply ?? turn.items.reduce(replyAfter, undefined) ?? {};
  const error = turn.error && outcome === "error" ? errorText(turn.error) : undefined;
  const remark = isPlan ? "plan proposed" : undefined;
  return { ...rest, ending: { session: threadId, outcome, text, error, remark } };
}

/** Words that follow a plan do not take its place. */
function replyAfter(reply: Run["reply"], item: Item): Run["reply"] {
  if (item.type === "plan") return { text: item.text, isPlan: true };
  return item.type === "agentMessage" && !reply?.isPlan
    ? { text: item.text, isPlan: false }
    : reply;
}

function without({ runs, requests }: StatusState, threadId: string) {
  return {
    runs: new Map([...runs].filter(([id]) => id !== threadId)),
    requests: requests.filter((request) => !isOf(threadId)(request)),
  };
}

function isOf(threadId: string): (request: Request) => boolean {
  return ({ params }) => params.threadId === threadId;
}

function commandsAmong(items: Item[], threadId: string): StatusState["background"] {
  const commands = items.filter((item) => item.type === "commandExecution");
  return commands.map(({ id, command }) => ({ threadId, id, command: scriptOf(command) }));
}

function stillRunning({ background }: StatusState, threadId: string, itemIds: string[]) {
  return background.filter((it) => it.threadId !== threadId || itemIds.includes(it.id));
}

function openDialog({ requests, runs, shown }: StatusState): Dialog | undefined {
  const request = requests.find(isOf(shown ?? "")) ?? requests[0];
  if (request) {
    const { threadId } = request.params;
    const dialog = dialogOf(request, runs.get(threadId)?.items ?? []);
    // The terminal would go on showing another thread's dialog after an answer from outside.
    return threadId === shown ? dialog : onlyInPane(dialog);
  }
  const [id = "", run] = [...runs].find(([, { waitsFor }]) => waitsFor) ?? [];
  if (!run?.waitsFor) return undefined;
  const who = id === shown ? "It" : "A thread that is not on the screen";
  return plainDialog(`waits-${id.slice(-8)}`, `${who} waits for ${run.waitsFor}`);
}

function workOf({ runs, withGoal, shown = "" }: StatusState): Work | undefined {
  const run = runs.get(shown) ?? [...runs.values()][0];
  if (!run) return undefined;
  const underWay = [...runs.values()].flatMap(({ items }) => items);
  const tools = underWay.flatMap((item) => (isUsersCommand(item) ? [] : (callOf(item) ?? [])));
  const own = run.items.find(isUsersCommand);
  if (run.isAside && own?.type === "commandExecution") {
    return { kind: "other", tools, command: scriptOf(own.command) };
  }
  const isCompacting = run.items.some(({ type }) => type === "contextCompaction");
  // A turn's first item tells whether it is the model's. A goal's has none until the model
  // speaks, and that of one which is off the screen or was joined late may never be heard.
  const awaitsItem = runs.has(shown) && !withGoal.includes(shown) && !run.isJoinedLate;
  const kind = (run.isAside ?? awaitsItem) ? "other" : "model";
  const delay = run.retry && `retrying: ${run.retry}`;
  return { kind: isCompacting ? "compaction" : kind, tools, delay, text: run.unfinishedText };
}
