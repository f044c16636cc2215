// The TUI plugin that OpenCode loads. All but what `selection.ts` says comes from the published interface.

import type { Session as SessionInfo } from "@opencode-ai/sdk/v2";
import { watchExitSignals } from "../node/exit-signals.ts";
import { nodeHost } from "../node/host.ts";
import { attempt, inBackground } from "../runtime/error-log.ts";
import type { AgentState } from "../runtime/writer/adapter.ts";
import { startWriter, type Writer } from "../runtime/writer/writer.ts";
import { controlsOf } from "./actions.ts";
import type { Api, BusEvent } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";
import { followSelection } from "./selection.ts";
import { describeSession, shownSession, textUnderWay } from "./session.ts";

const EVENTS: BusEvent["type"][] = [
  "session.created",
  "session.updated",
  "session.deleted",
  "session.status",
  "session.error",
  "message.updated",
  "message.part.updated",
  "permission.asked",
  "permission.replied",
  "question.asked",
  "question.replied",
  "question.rejected",
];

/** Returns at once, so that OpenCode's start waits for nothing. */
function tui(api: Api): Promise<void> {
  let state = INITIAL_STATE;
  let writer: Writer | undefined;
  const selection = followSelection(api);

  function apply(event: StatusEvent): void {
    state = nextState(state, event);
  }

  function show(session: SessionInfo | undefined): void {
    const isNew = session !== undefined && !state.everShown.has(session.id);
    apply({ type: "shown", sessionID: session?.id });
    if (isNew && !state.runs.has(session.id)) earlierEvents(api, session.id).forEach(apply);
  }

  /** OpenCode has no event for a change of screen, so this looks every time. */
  function look(): AgentState {
    const session = shownSession(api, state.shown);
    show(session);
    const activity = activityOf(state);
    const work = activity.work && { ...activity.work, text: textUnderWay(api, session) };
    return {
      activity: { ...activity, work },
      session: describeSession(api, session, selection),
    };
  }

  function onEvent(event: BusEvent): void {
    apply(event);
    const snapshot = look();
    writer?.show(snapshot);
  }

  for (const type of EVENTS) api.event.on(type, (event) => attempt(type, () => onEvent(event)));
  const wasInterrupted = watchExitSignals();
  const controls = controlsOf(api, () => state, show, selection);
  const starting = startWriter(nodeHost, controls, look).then((started) => {
    writer = started;
  });
  inBackground("start", starting);
  api.lifecycle.onDispose(async () => {
    await writer?.stop({ isOnPurpose: !wasInterrupted() });
  });
  return Promise.resolve();
}

/** What a session was doing before this plugin heard of it, as after `opencode attach`. */
function earlierEvents({ state }: Api, sessionID: string): BusEvent[] {
  const { session } = state;
  const status = session.status(sessionID) ?? { type: "idle" };
  const askingParts = session
    .permission(sessionID)
    .flatMap(({ tool }) => (tool ? state.part(tool.messageID) : []));
  return [
    { type: "session.status", properties: { sessionID, status } },
    ...askingParts.map((part) => ({
      type: "message.part.updated" as const,
      properties: { sessionID, part, time: 0 },
    })),
    ...session
      .permission(sessionID)
      .map((properties) => ({ type: "permission.asked" as const, properties })),
    ...session
      .question(sessionID)
      .map((properties) => ({ type: "question.asked" as const, properties })),
  ];
}

export default { id: "pictl", tui };
