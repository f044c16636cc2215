// Pi runs the extension's factory again on /reload, /new, /resume and /fork, and once for every
// installed copy. This module keeps one core per process through all of that.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../node/host.ts";
import { Daemon } from "../runtime/daemon/daemon.ts";
import { daemonStarter } from "../runtime/daemon/starter.ts";
import { errors, inBackground, type ErrorLog } from "../runtime/error-log.ts";
import type { LastRun } from "../runtime/protocol.d.ts";
import { holdAfter, type Hold } from "../runtime/restore/hold.ts";
import { readInstall, type Install } from "./install/locate.ts";
import { isLoaded } from "./private/quirks.ts";
import { identify, takeHandover, type Identity } from "./status/identity.ts";
import { PiReporter } from "./status/reporter.ts";
import { appendError } from "./storage/error-file.ts";
import { findHome, type Home } from "./storage/paths.ts";

/** How long Pi may take to load us again before we conclude that it will not. */
const RELOAD_TIMEOUT_MS = 5000;

/** Raise this number when the core's classes change, so that no load takes over a core that lacks what it calls. */
const CORE_SHAPE = 5;

/** The keys of all that is kept. New code finds the values that old code left, so their shapes may only grow. */
type KeptKey =
  | `link.${"closing" | "sent" | "task"}`
  | `profiles${"" | ".prompt"}`
  | `sessions.${"picks" | "shared"}`
  | "agents"
  | "commands"
  | "crashes"
  | "embedded"
  | "launch"
  | "reach"
  | "restore"
  | "restored"
  | "signals";

/** What the capabilities share. It outlives each load, but listeners that are put on it do not. */
export interface Core {
  /** This process's instance id. */
  readonly id: string;
  readonly home: Home;
  readonly install: Install;
  readonly reporter: PiReporter;
  readonly daemon: Daemon;
  readonly hold: Hold;
  readonly errorLog: ErrorLog;
  /** Returns what lasts under `key` through reloads, changes of session and upgrades. The first call creates it. */
  keep<T>(key: KeptKey, create: () => T): T;
}

/**
 * Whichever version is loaded next reads this, so its shape may only grow. That goes for what
 * `stopCore` uses of the core too.
 */
interface ProcessState {
  identity: Identity;
  kept: Map<string, unknown>;
  /** These three carry the counts of runs, of changes and of dollars from one core to the next. */
  lastRun?: LastRun;
  rev?: number;
  spent?: number | null;
  core?: Core;
  /** Where the code that made the core was loaded from, and its `CORE_SHAPE`. */
  codeUrl?: string;
  /** The load that reports for this process. */
  holder?: ExtensionAPI;
}

/** Read with the code, because after an upgrade the file describes other code. */
const INSTALL = readInstall();

const PROCESS_STATE = Symbol.for("pictl.process");

/**
 * Returns the core, or nothing if another load holds it: a second copy of the extension, or the
 * main session when this load is for an agent that some other extension embeds.
 */
export function claimCore(pi: ExtensionAPI): Core | undefined {
  const state = processState();
  if (state.holder && isLoaded(state.holder)) return undefined;
  state.holder = pi;

  // After an upgrade the new code takes over. The record stays, to be written over in place.
  const codeUrl = `${import.meta.url}#${CORE_SHAPE}`;
  if (state.codeUrl !== codeUrl || state.core?.install.version !== INSTALL.version) stopCore(state);
  state.codeUrl = codeUrl;
  state.core ??= createCore(state, INSTALL);
  const { core } = state;
  errors.log = core.errorLog;
  core.reporter.forgetListeners();
  core.daemon.forgetHandlers();
  core.reporter.useEachConnection();

  pi.on("session_shutdown", () => stopUnlessLoadedAgain(state, pi));
  return core;
}

function processState(): ProcessState {
  const globals = globalThis as { [PROCESS_STATE]?: ProcessState };
  globals[PROCESS_STATE] ??= { identity: identify(), kept: new Map() };
  return globals[PROCESS_STATE];
}

function createCore({ identity, kept, lastRun, rev, spent }: ProcessState, install: Install): Core {
  function keep<T>(key: KeptKey, create: () => T): T {
    if (!kept.has(key)) kept.set(key, create());
    return kept.get(key) as T;
  }
  const home = findHome();
  const errorLog = errors.log;
  const hold = keep("restored", () => holdAfter(takeHandover()));
  const starter = daemonStarter(nodeHost, home.root, install.pictl);
  // Node blocks while it finds a socket. The wait also lets the record be written, which a link needs.
  const connect = (path: string) =>
    reporter.homeGuard.whenItAnswers().then(() => nodeHost.connect(path));
  const daemon: Daemon = new Daemon({ ...nodeHost, connect }, home.socket, starter);
  const carried = {
    ...identity,
    extension_version: install.version,
    rev,
    spent,
    last_run: lastRun,
  };
  const reporter = new PiReporter(daemon, home.live, hold, carried);
  errorLog.write = (error) => reporter.homeGuard.hangs || appendError(home.state, error);
  return { id: identity.id, home, install, reporter, daemon, hold, errorLog, keep };
}

function stopCore(state: ProcessState): void {
  if (!state.core) return;
  state.lastRun = state.core.reporter.record.last_run ?? undefined;
  state.rev = state.core.reporter.record.rev;
  state.spent = state.core.reporter.record.spent;
  state.core.reporter.stop();
  state.core.daemon.stop();
  state.core = undefined;
}

/** Without this, a Pi that reloads without us would keep a fresh record with a frozen status. */
function stopUnlessLoadedAgain(state: ProcessState, pi: ExtensionAPI): void {
  const timer = setTimeout(() => {
    if (state.holder !== pi) return;
    const hasAgentsAtWork = state.core?.reporter.record.embedded?.some(({ running }) => running);
    if (isLoaded(pi) || hasAgentsAtWork) {
      // Other shutdown handlers are still running, or agents that outlast the session are.
      timer.refresh();
      return;
    }
    inBackground("record", state.core?.reporter.withdraw());
    stopCore(state);
  }, RELOAD_TIMEOUT_MS).unref();
}
