// Every conversation in this process is an `AgentSession`: Pi's own, and those of agents that other
// extensions run. Pi has no event for the latter, which often load no extension, and none for what
// was typed before a command expanded it, or for the end of a start. So the class's public methods
// are wrapped to tell us.

import { AsyncLocalStorage } from "node:async_hooks";
import {
  AgentSession,
  type BeforeAgentStartEvent,
  type ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { succeeds } from "../../runtime/errors.ts";
import { textOf } from "./messages.ts";
import type { Opening } from "./request.ts";

/** The wrappers stay through reloads and upgrades, so this shape may only grow. */
interface Watch {
  wrapped: WeakSet<object>;
  /** Weak, because an extension may drop a session without disposing of it. */
  sessions: Set<WeakRef<AgentSession>>;
  /** The slash command that the present work began with. */
  command: AsyncLocalStorage<{ session: AgentSession; text: string; source?: string }>;
  onChange?: () => void;
  starts?: WeakMap<AgentSession, Start>;
}

/** A session's start, while Pi gives out its events. Pi sends no opening prompt until it has ended. */
export interface Start {
  /** These are run in turn, once every extension has had the events. None may reject. */
  readonly lastSteps: (() => Promise<void>)[];
  /** The slash commands that were begun meanwhile, which Pi does not wait for. */
  readonly commands: unknown[];
  readonly ended: Promise<void>;
}

type Method = (this: AgentSession, ...args: unknown[]) => unknown;

const WATCH = Symbol.for("pictl.agent-sessions");
/** No session can run before one of these is called. */
const FIRST_METHODS = ["bindExtensions", "prompt", "sendCustomMessage"];

/** Call at every load: an embedded agent may come from another copy of Pi's code. */
export function watchAgentSessions(sessionClass = AgentSession): void {
  const { wrapped, command } = watch();
  if (wrapped.has(sessionClass)) return;
  wrapped.add(sessionClass);

  for (const name of FIRST_METHODS) {
    wrap(sessionClass, name, (session, call) => {
      succeeds(() => remember(session));
      return call();
    });
  }
  wrap(sessionClass, "prompt", (session, call, [text, options]) => {
    const isCommand = typeof text === "string" && text.startsWith("/");
    if (!isCommand) return call();
    const { source } = (options ?? {}) as { source?: string };
    const running = command.run({ session, text, source }, call);
    watch().starts?.get(session)?.commands.push(running);
    return running;
  });
  wrap(sessionClass, "bindExtensions", watchStart);
  wrap(sessionClass, "dispose", (session, call) => {
    succeeds(() => forget(session));
    return call();
  });
}

/** The sessions that are open, oldest first. */
export function agentSessions(): AgentSession[] {
  const { sessions } = watch();
  for (const reference of sessions) {
    if (!reference.deref()) sessions.delete(reference);
  }
  return [...sessions].flatMap((reference) => reference.deref() ?? []);
}

export function agentSessionOf({ sessionManager }: ExtensionContext): AgentSession | undefined {
  return agentSessions().find((session) => session.sessionManager === sessionManager);
}

/** Returns nothing unless the session is starting. A reload does not count. */
export function startOf(ctx: ExtensionContext): Start | undefined {
  const session = agentSessionOf(ctx);
  return session && watch().starts?.get(session);
}

/** Sets the one listener, which is called when any session starts a run, ends one or is closed. */
export function onAgentSessionChange(listener: () => void): void {
  watch().onChange = listener;
}

/** As a run starts: the skill, template or command that was typed to start it. */
export function typedCommand({ sessionManager }: ExtensionContext): string | undefined {
  const command = watch().command.getStore();
  return command?.session.sessionManager === sessionManager ? command.text : undefined;
}

/** As a run starts: whether a person's command started it. An extension can send such a text too. */
export function isStartedByPersonsCommand(ctx: ExtensionContext): boolean {
  return typedCommand(ctx) !== undefined && watch().command.getStore()?.source !== "extension";
}

/** Mail, or another extension's message, starts a run as a prompt does. */
export function openingOf(event: BeforeAgentStartEvent, ctx: ExtensionContext): Opening {
  if ("prompt" in event) return { prompt: event.prompt, command: typedCommand(ctx) };
  return { prompt: textOf(event.message.content) };
}

function watch(): Watch {
  const globals = globalThis as { [WATCH]?: Watch };
  globals[WATCH] ??= {
    wrapped: new WeakSet(),
    sessions: new Set(),
    command: new AsyncLocalStorage(),
  };
  return globals[WATCH];
}

/** A method that this Pi lacks is left alone. */
function wrap(
  sessionClass: typeof AgentSession,
  name: string,
  around: (session: AgentSession, call: () => unknown, args: unknown[]) => unknown,
): void {
  const methods = sessionClass.prototype as unknown as Record<string, Method | undefined>;
  const original = methods[name];
  if (!original) return;
  methods[name] = function (...args) {
    return around(this, () => original.apply(this, args), args);
  };
}

async function watchStart(session: AgentSession, bindExtensions: () => unknown): Promise<void> {
  const { promise: ended, resolve: end }: PromiseWithResolvers<void> = Promise.withResolvers();
  const start: Start = { lastSteps: [], commands: [], ended };
  const { starts = new WeakMap<AgentSession, Start>() } = watch();
  watch().starts = starts;
  starts.set(session, start);
  try {
    await bindExtensions();
    for (const step of start.lastSteps) await step();
  } finally {
    starts.delete(session);
    end();
  }
}

function remember(session: AgentSession): void {
  if (agentSessions().includes(session)) return;
  watch().sessions.add(new WeakRef(session));
  session.subscribe(({ type }) => {
    if (type === "agent_start" || type === "agent_settled") succeeds(() => watch().onChange?.());
  });
}

function forget(session: AgentSession): void {
  const { sessions, onChange } = watch();
  for (const reference of sessions) {
    if (reference.deref() === session) sessions.delete(reference);
  }
  onChange?.();
}
