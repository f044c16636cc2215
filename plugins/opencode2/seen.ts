// Reads what the terminal knows of its sessions, which is what it draws.

import type { Api, Location, Message } from "./api.d.ts";
import type { Seen, SeenSession } from "./machine.ts";
import { textOf, toolsOf } from "./messages.ts";

/** The owner of a form that belongs to a folder, and to no session. */
const NO_SESSION = "global";

/**
 * While a subagent's session is on the screen, this is the one that started it. While a plugin's
 * own screen is, such as a diff, it is still the session `before`.
 */
export function shownId({ ui, data }: Api, before: string | undefined): string | undefined {
  const route = ui.router.current();
  if (route.type !== "session") return route.type === "home" ? undefined : before;
  return data.session.get(route.sessionID) && data.session.root(route.sessionID);
}

export function locationOf(api: Api, id: string | undefined): Location {
  return api.data.session.get(id ?? "")?.location ?? api.location ?? api.data.location.default();
}

/** With `acceptsAll`, OpenCode allows what a session and its subagents ask for, but only from that session's own screen. */
export function see(
  api: Api,
  shown: string | undefined,
  roots: string[],
  acceptsAll: boolean,
): Seen {
  const { session } = api.data;
  const route = api.ui.router.current();
  const accepted = acceptsAll && route.type === "session" ? route.sessionID : undefined;
  const familyOf = (root: string) => [...new Set([root, ...session.family(root)])];
  const requests = roots.flatMap((root) => [
    ...(root === accepted ? [] : familyOf(root)).flatMap((id) => session.permission.list(id) ?? []),
    ...familyOf(root).flatMap((id) => session.form.list(id) ?? []),
  ]);
  return {
    at: performance.now(),
    shown,
    sessions: roots.flatMap((root) => familyOf(root).map((id) => seeSession(api, id, root))),
    requests: [...requests, ...(session.form.list(NO_SESSION, locationOf(api, shown)) ?? [])],
  };
}

/** The shell commands of a session that have not ended. */
export function shellsOf(api: Api, id: string) {
  const all = api.data.shell.list(locationOf(api, id)) ?? [];
  return all.filter(({ metadata }) => metadata.sessionID === id);
}

function seeSession(api: Api, id: string, root: string): SeenSession {
  const messages = api.data.session.message.list(id);
  const isRunning = api.data.session.status(id) === "running";
  const step = messages.findLast(({ type }) => ["user", "assistant", "compaction"].includes(type));
  const reply = step?.type === "assistant" ? step : undefined;
  const calls = reply && isRunning ? toolsOf(reply) : [];
  const shells = shellsOf(api, id);
  const isTyped = (shell: string) => (it: Message) => it.type === "shell" && it.shellID === shell;
  const typed = shells.find((shell) => messages.some(isTyped(shell.id)));
  return {
    id,
    root,
    title: api.data.session.get(id)?.title,
    isRunning,
    isCompacting: step?.type === "compaction" && step.status === "running",
    text: reply ? textOf(reply, "text") : "",
    isWriting: reply?.time.completed === undefined && calls.length === 0,
    tools: calls
      .filter(({ state }) => state.status === "running")
      .map(({ id, name, state }) => ({ id, name, args: state.input })),
    retry: reply?.retry?.error.message,
    command: typed?.command,
    shells: shells.filter((shell) => shell !== typed).map(({ command }) => command),
  };
}
