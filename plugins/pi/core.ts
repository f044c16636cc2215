// Pi runs the extension's factory again on /reload, /new, /resume and /fork, and once for every
// installed copy. This module keeps one core per process through all of that.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Daemon } from "./daemon/daemon.ts";
import { daemonStarter } from "./daemon/starter.ts";
import type { KeptKey, KeptState } from "./kept-state.ts";
import { readInstall, type Install } from "./install/locate.ts";
import { findHome, type Home } from "./paths.ts";
import type { LastRun, ReportState } from "../runtime/protocol.d.ts";
import { identify, type Identity } from "./status/identity.ts";
import { Reporter } from "./status/reporter.ts";

/** How long Pi may take to load us again before we conclude that it will not. */
const RELOAD_TIMEOUT_MS = 5000;

/** What the capabilities share. It outlives each load, but listeners that are put on it do not. */
export interface Core extends KeptState {
  /** This process's instance id. */
  readonly id: string;
  readonly home: Home;
  readonly install: Install;
  readonly reporter: Reporter;
  readonly daemon: Daemon;
}

/**
 * Whichever version is loaded next reads this, so its shape may only grow. That goes for what
 * `stopCore` uses of the core too.
 */
interface ProcessState {
  identity: Identity;
  kept: Map<string, unknown>;
  /** Carries the count of runs from one core to the next. */
  lastRun?: LastRun;
  /** Carries the count of changes likewise. */
  rev?: number;
  core?: Core;
  /** Where the code that made the core was loaded from. */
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
  const isUpgraded =
    state.codeUrl !== import.meta.url || state.core?.install.version !== INSTALL.version;
  if (isUpgraded) stopCore(state);
  state.codeUrl = import.meta.url;
  state.core ??= createCore(state, INSTALL);
  const { core } = state;
  core.reporter.forgetListeners();
  core.daemon.forgetHandlers();
  core.daemon.onConnect(() => core.reporter.report());

  pi.on("session_shutdown", () => stopUnlessLoadedAgain(state, pi));
  return core;
}

function processState(): ProcessState {
  const globals = globalThis as { [PROCESS_STATE]?: ProcessState };
  globals[PROCESS_STATE] ??= { identity: identify(), kept: new Map() };
  return globals[PROCESS_STATE];
}

function createCore(state: ProcessState, install: Install): Core {
  const { identity, kept, lastRun, rev } = state;
  const home = findHome();
  const daemon = new Daemon(home.socket, daemonStarter(home, install));
  const fixed = { ...identity, extension_version: install.version };
  const send = (report: ReportState) => daemon.notify("instances.report", report);
  return {
    id: identity.id,
    home,
    install,
    reporter: new Reporter(home.live, fixed, send, { rev, last_run: lastRun }),
    daemon,
    keep<T>(key: KeptKey, create: () => T): T {
      if (!kept.has(key)) kept.set(key, create());
      return kept.get(key) as T;
    },
  };
}

function stopCore(state: ProcessState): void {
  if (!state.core) return;
  state.lastRun = state.core.reporter.record.last_run ?? undefined;
  state.rev = state.core.reporter.record.rev;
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
    state.core?.reporter.withdraw();
    stopCore(state);
  }, RELOAD_TIMEOUT_MS).unref();
}

/** Pi makes every call on an unloaded extension's API throw, and offers no other way to ask. */
export function isLoaded(pi: ExtensionAPI): boolean {
  try {
    pi.getFlag("pictl");
    return true;
  } catch {
    return false;
  }
}
