// The terminal multiplexer that this Pi runs in: tmux, Rex or none. Only this folder tells them apart.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import type {
  InstanceId,
  Jump,
  Protocol,
  RestoreEntry,
  TmuxPlace,
} from "../../runtime/protocol.d.ts";
import { inRexBlock, inRexSession, rexBlockFromEnvironment } from "./rex-block.ts";
import { inTmux, tmuxPaneFromEnvironment } from "./tmux-pane.ts";

export { isNamingOffInPiSettings, registerPromptSection } from "./rex-block.ts";

/** The keys of a record that say where its Pi was started. At most one of them is set. */
export type Place = Pick<Protocol["files"]["record"], "tmux" | "rex">;

/** Where a pane is by now. Outside this folder it is only stored, and handed back. */
export type Position = TmuxPlace;

/** The names that this Pi suggests. */
export interface PlaceNames {
  session: string;
  /** Absent when the window is to keep its name. */
  window?: string;
}

/** What the capabilities ask of a multiplexer. Each leaves out what it has no use for. */
export interface Multiplexer {
  /** Tells the daemon whose client a jump is to move. */
  readonly jumpOrigin?: Pick<Jump, "from_pane" | "from_socket">;

  /** Whether another extension does the naming here. */
  isNamedByAnotherExtension?(ctx: ExtensionContext): boolean;
  /** Replaces only names that no person chose. Only a session's first window names the session. */
  rename?(names: PlaceNames): Promise<unknown>;

  /** Rejects if the multiplexer cannot say, or this Pi only inherited its variables. */
  locate?(): Promise<Position>;
  /** The keys of a restore entry that say where its Pi was. */
  restorePlace?(lastKnown: Position | undefined): Pick<RestoreEntry, keyof Place>;
  /** For a multiplexer that recreates its own panes. Returns nothing unless the record is ours to write. */
  resumeRecord?(ctx: ExtensionContext): ResumeRecord | undefined;
}

/** Tells the shell hooks which session to resume in this pane. */
export interface ResumeRecord {
  save(cwd: string, sessionFile: string): Promise<void>;
  remove(): Promise<void>;
}

/** The parts of the core that are used here. */
interface ThisPi {
  id: InstanceId;
  daemon: Daemon;
  reporter: { record: Place };
}

export function placeFromEnvironment(env: NodeJS.ProcessEnv): Place {
  // A tmux inside Rex inherits Rex's variables, and is the nearer of the two.
  return env.TMUX ? { tmux: tmuxPaneFromEnvironment(env) } : { rex: rexBlockFromEnvironment(env) };
}

/** Text that is the same for all processes in one pane, and differs between panes. */
export function placeKey(env: NodeJS.ProcessEnv): string {
  return `${env.TMUX_PANE ?? ""} ${env.TMUX ?? ""}`;
}

export function multiplexerOf({ id, daemon, reporter }: ThisPi): Multiplexer {
  const { tmux, rex } = reporter.record;
  if (tmux) return inTmux(tmux, id, daemon);
  const session = process.env.TMUX ? undefined : process.env.REX_SESSION;
  return { ...(rex && inRexBlock(rex)), ...(session ? inRexSession(session) : undefined) };
}

/** The daemon waits for ssh, when the Pi is on another machine. */
const JUMP_TIMEOUT_MS = 20_000;

/** Moves whoever is viewing this Pi to another Pi. */
export async function jumpTo(thisPi: ThisPi, target: InstanceId): Promise<void> {
  const { jumpOrigin } = multiplexerOf(thisPi);
  await thisPi.daemon.request(
    "instances.jump",
    { target, ...jumpOrigin },
    { timeoutMs: JUMP_TIMEOUT_MS },
  );
}
