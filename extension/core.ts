// Pi runs the extension's factory again on /reload, /new, /resume and /fork, and once for every
// installed copy. This module keeps one core per process through all of that.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Daemon } from "./daemon/daemon.ts";
import { daemonStarter } from "./daemon/starter.ts";
import { findHome, readInstall, type Home, type Install } from "./paths.ts";
import type { LastRun } from "./protocol.d.ts";
import { identify, type Identity } from "./status/identity.ts";
import { Reporter } from "./status/reporter.ts";

/** How long Pi may take to load us again before we conclude that it will not. */
const RELOAD_GRACE_MS = 5000;

/** What every capability is given. Listeners on it last until the next load; the rest, for good. */
export interface Core {
  /** This process's instance id. */
  readonly id: string;
  readonly home: Home;
  readonly install: Install;
  readonly reporter: Reporter;
  readonly daemon: Daemon;
  /** A value that outlives reloads and session changes. The first call for a key creates it. */
  keep<T>(key: string, create: () => T): T;
}

/** Read by whichever version is loaded next, so its shape may only grow. */
interface ProcessState {
  identity: Identity;
  kept: Map<string, unknown>;
  lastRun?: LastRun;
  core?: Core;
  /** The load that speaks for this process. */
  holder?: ExtensionAPI;
}

const STATE = Symbol.for("pictl.process");

/**
 * Returns the core, or nothing if another load holds it: a second copy of the extension, or the
 * main session when this load is for an agent that some other extension embeds.
 */
export function claimCore(pi: ExtensionAPI): Core | undefined {
  const globals = globalThis as { [STATE]?: ProcessState };
  const state: ProcessState = (globals[STATE] ??= { identity: identify(), kept: new Map() });
  if (state.holder && isLoaded(state.holder)) return undefined;
  state.holder = pi;

  const install = readInstall();
  // After an upgrade the new code takes over. The record stays, to be written over in place.
  if (state.core?.install.version !== install.version) dropCore(state);
  const core = (state.core ??= createCore(state, install));
  core.reporter.forgetListeners();
  core.daemon.forgetHandlers();

  pi.on("session_shutdown", () => retireUnlessReplaced(state, pi));
  return core;
}

function createCore(state: ProcessState, install: Install): Core {
  const { identity, kept, lastRun } = state;
  const home = findHome();
  return {
    id: identity.id,
    home,
    install,
    reporter: new Reporter(home.live, { ...identity, extension_version: install.version }, lastRun),
    daemon: new Daemon(home.socket, daemonStarter(home, install)),
    keep<T>(key: string, create: () => T): T {
      if (!kept.has(key)) kept.set(key, create());
      return kept.get(key) as T;
    },
  };
}

function dropCore(state: ProcessState): void {
  if (!state.core) return;
  state.lastRun = state.core.reporter.record.last_run ?? undefined;
  state.core.reporter.stop();
  state.core.daemon.stop();
  state.core = undefined;
}

/** Without this, a Pi that reloads without us would keep a fresh record with a frozen status. */
function retireUnlessReplaced(state: ProcessState, pi: ExtensionAPI): void {
  const timer = setTimeout(() => {
    if (state.holder !== pi) return;
    if (isLoaded(pi)) {
      // Other shutdown handlers are still at work.
      timer.refresh();
      return;
    }
    state.core?.reporter.withdraw();
    dropCore(state);
  }, RELOAD_GRACE_MS).unref();
}

/** Pi makes every call on an unloaded extension's API throw, and offers no other way to ask. */
function isLoaded(pi: ExtensionAPI): boolean {
  try {
    pi.getFlag("pictl");
    return true;
  } catch {
    return false;
  }
}
