// Every conversation in this process is an `AgentSession`: Pi's own, and those of agents that other
// extensions run. Pi has no event for the latter, which often load no extension, and none for what
// was typed before a command expanded it, for the end of a start, or for who changes the session. So
// the class's public methods are wrapped to tell us.

import { AsyncLocalStorage } from "node:async_hooks";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  AgentSession,
  getPackageDir,
  type ExtensionContext,
  type ExtensionRunner,
} from "@earendil-works/pi-coding-agent";
import { attempt } from "../../runtime/error-log.ts";
import { hasMethods, replace } from "./misfits.ts";

/** The wrappers stay through reloads and upgrades, so this shape may only grow. */
interface Watch {
  wrapped: WeakSet<object>;
  /** Weak, because an extension may drop a session without disposing of it. */
  sessions: Set<WeakRef<AgentSession>>;
  /** The slash command that the present work began with. */
  command: AsyncLocalStorage<{ session: AgentSession; text: string; source?: string }>;
  onChange?: () => void;
  starts?: WeakMap<AgentSession, Start>;
  aroundChange?: AroundChange;
}

/** Runs `change`, by which an extension goes to another session. `command` is the text that set it to work, if that is known. */
type AroundChange = <T>(change: () => Promise<T>, command: string | undefined) => Promise<T>;

/** A session's start, while Pi gives out its events. Pi sends no opening prompt until it has ended. */
export interface Start {
  /** Steps to run in turn, once every extension has had the events. None may reject. */
  readonly lastSteps: (() => Promise<void>)[];
  /** The slash commands that were begun meanwhile, which Pi does not wait for. */
  readonly commands: unknown[];
  readonly ended: Promise<void>;
}

type Bindings = Parameters<AgentSession["bindExtensions"]>[0];
type Method = (this: AgentSession, ...args: unknown[]) => unknown;

const WATCH = Symbol.for("pictl.agent-sessions");
/** No session can run before one of these is called. */
const FIRST_METHODS = ["bindExtensions", "prompt", "sendCustomMessage"];
const RUNNER_METHODS = [
  "onError",
  "emitToolCall",
  "createToolContext",
  "emitBeforeProviderRequest",
];

/** Call at every load: an embedded agent may come from another copy of Pi's code. */
export function watchAgentSessions(sessionClass = AgentSession): void {
  const { wrapped, command } = watch();
  hasMethods("AgentSession", sessionClass.prototype, ...FIRST_METHODS, "dispose", "subscribe");
  if (wrapped.has(sessionClass)) return;
  wrapped.add(sessionClass);

  for (const name of FIRST_METHODS) {
    wrap(sessionClass, name, (session, call) => {
      attempt("agent sessions", () => remember(session));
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
  wrap(sessionClass, "bindExtensions", (session, call, [bindings]) => {
    attempt("agent sessions", () => watchChanges(bindings as Bindings));
    return watchStart(session, call);
  });
  wrap(sessionClass, "dispose", (session, call) => {
    attempt("agent sessions", () => forget(session));
    return call();
  });
}

/** Pi runs from a bundle. pi-subagents imports the package's entry point, and so a second copy of the class. */
export async function watchSecondCopy(): Promise<void> {
  const entry = pathToFileURL(join(getPackageDir(), "dist/index.js"));
  const copy = (await import(entry.href)) as { AgentSession: typeof AgentSession };
  watchAgentSessions(copy.AgentSession);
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

/** What gives out a session's events. Returns nothing unless it has all that is called on it. */
export function runnerOf(ctx: ExtensionContext): ExtensionRunner | undefined {
  const runner = agentSessionOf(ctx)?.extensionRunner;
  return hasMethods("session.extensionRunner", runner, ...RUNNER_METHODS) ? runner : undefined;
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

/** Sets the one function that runs each change of session by an extension. Pi's own `/new` and `/resume` do not pass through it. */
export function aroundSessionChange(around: AroundChange): void {
  watch().aroundChange = around;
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
  const wrapper: Method = function (...args) {
    return around(this, () => original.apply(this, args), args);
  };
  replace("AgentSession", methods, { [name]: wrapper });
}

function watchChanges({ commandContextActions: actions }: Bindings): void {
  if (!actions) return;
  const around =
    <Args extends unknown[], T>(change: (...args: Args) => Promise<T>) =>
    (...args: Args) => {
      const { aroundChange, command } = watch();
      return aroundChange?.(() => change(...args), command.getStore()?.text) ?? change(...args);
    };
  const { newSession, switchSession } = actions;
  replace("AgentSession", actions, {
    newSession: around(newSession),
    switchSession: around(switchSession),
  });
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
    if (type === "agent_start" || type === "agent_settled") {
      attempt("agent sessions", () => watch().onChange?.());
    }
  });
}

function forget(session: AgentSession): void {
  const { sessions, onChange } = watch();
  for (const reference of sessions) {
    if (reference.deref() === session) sessions.delete(reference);
  }
  onChange?.();
}
