// Shows the writer what OpenCode 2 does, and makes up for a server that all terminals share.

import { nodeHost } from "../node/host.ts";
import { attempt, inBackground } from "../runtime/error-log.ts";
import type { Activity } from "../runtime/status/activity.ts";
import type { AgentState, Session } from "../runtime/writer/adapter.ts";
import { startWriter, type Writer } from "../runtime/writer/writer.ts";
import { controlsOf, giveVariables, selected, stopRuns } from "./actions.ts";
import type { Api, ServerEvent } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, ownRoots } from "./machine.ts";
import { followPrivate } from "./private.ts";
import { see, shownId } from "./seen.ts";
import { describeSession } from "./session.ts";

/** Returns at once, so that OpenCode's start waits for nothing. The result stops it all. */
export function follow(api: Api): Writer["stop"] {
  let state = INITIAL_STATE;
  let writer: Writer | undefined;
  let latest: AgentState | undefined;
  let isLookDue = false;
  /** OpenCode draws its editor before it has read its modes and models, and ignores Enter until then. */
  let isLoading = true;
  let hasMarkedCommands = false;
  let hasSelectedAgain = false;
  let hasBeenPrompted = false;
  /** The session that `pictl restore` has opened. */
  let restored: string | undefined;
  const own = followPrivate(api);
  const controls = controlsOf(api, own, () => state);
  const isOwn = (session?: string) => state.sessions.some(({ id }) => id === session);

  /** OpenCode has no event for a change of screen, so this looks every time. */
  function look(): AgentState {
    // As it exits, it drops its connection. The record is to say what the exit has cut off.
    if (latest && api.renderer.isDestroyed) return latest;
    const shown = shownId(api, state.shown);
    const seen = see(api, shown, ownRoots(state, shown), own.acceptsAll());
    state = nextState(state, { type: "seen", data: seen });
    if (!restored && shown && writer?.hold.handover) {
      restored = shown;
      state = nextState(state, { type: "restored", data: { sessionID: shown } });
    }
    markCommands();
    const activity = { ...activityOf(state), isStarting: isLoading && !shown };
    if (!own.isConnected()) activity.unknownBecause = "it has no connection to its server";
    latest = { activity: whileRestored(activity), session: selectedAgain() };
    return latest;
  }

  /** Commands are not below this process, so only a variable tells whose they are. */
  function markCommands(): void {
    const variables = own.variables();
    if (hasMarkedCommands || !writer || !variables) return;
    hasMarkedCommands = true;
    delete variables.PICTL_RESTORED;
    variables.PICTL_PARENT = `${writer.id} ${variables.TMUX_PANE ?? ""} ${variables.TMUX ?? ""}`;
    for (const { id } of state.sessions) inBackground("variables", giveVariables(api, own, id));
  }

  /** No flag gives a restored OpenCode 2 the mode and the model that its editor showed. */
  function selectedAgain(): Session {
    const session = describeSession(api, own, state.shown);
    if (hasSelectedAgain || !session.choices) return session;
    if (!writer) return { ...session, choices: undefined };
    hasSelectedAgain = true;
    const had: Partial<Record<string, string>> = writer.hold.handover?.reach?.choices ?? {};
    // Release 1 has other permissions by default, so its session is held.
    had.release ??= "1";
    if (had.mode && had.model) own.select(had.mode, had.model);
    return describeSession(api, own, state.shown);
  }

  /** The server goes on by itself with a run that was cut off. That is no consent, and a hold stops it. */
  function whileRestored(activity: Activity): Activity {
    if (!activity.work || hasBeenPrompted || writer?.hold.isHeld === false) return activity;
    if (restored && writer?.hold.reason) {
      inBackground(
        "hold",
        stopRuns(api, () => state, restored),
      );
    }
    return { ...activity, work: { ...activity.work, kind: "other" } };
  }

  function onEvent(event: ServerEvent): void {
    // Every terminal hears each word that the model writes for any other.
    if (event.type.endsWith(".delta") && !isOwn(event.data.sessionID)) return;
    state = nextState(state, event);
    if (event.type === "session.created" && isOwn(event.data.parentID)) {
      inBackground("variables", giveVariables(api, own, event.data.sessionID));
    }
    if (event.type === "session.inbox.enqueued" && event.data.item.type === "user") {
      hasBeenPrompted ||= event.data.sessionID === state.shown;
    }
    lookSoon();
  }

  /** By then, the terminal has taken in the event too. */
  function lookSoon(): void {
    if (isLookDue) return;
    isLookDue = true;
    queueMicrotask(() => {
      isLookDue = false;
      attempt("look", () => writer?.show(look()));
    });
  }

  const stopListening = api.data.listen(({ details }) => attempt("event", () => onEvent(details)));
  // Another tab has another editor.
  api.renderer.on("focused_editor", lookSoon);
  const starting = startWriter(nodeHost, controls, look).then((started) => {
    writer = started;
    lookSoon();
  });
  inBackground("start", starting);
  // An OpenCode with no model never selects one, so a time-out ends the loading too.
  const loading = Promise.allSettled([selected(own)]).then(() => {
    isLoading = false;
    lookSoon();
  });
  inBackground("load", loading);
  return async (how) => {
    stopListening();
    await writer?.stop(how);
  };
}
