// This Pi's tmux pane. The daemon runs tmux for us, except to locate the pane for the restore entry,
// which must work with no daemon.

import { fstatSync } from "node:fs";
import { stat } from "node:fs/promises";
import { nodeHost } from "../../node/host.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { swallow } from "../../runtime/error-log.ts";
import { outsideError } from "../../runtime/errors.ts";
import { outputOf } from "../../runtime/host.ts";
import type { InstanceId, PaneClaim, TmuxPlace } from "../../runtime/protocol.d.ts";
import type { Multiplexer, Position } from "./index.ts";

/** The window option in which the daemon notes the name it gave. Any other name is a person's. */
const OUR_WINDOW_NAME = "@pictl_window_name";
/** In the session that the daemon makes for a second terminal, the session that the window is borrowed from. */
const LENDER = "?window_linked,#{@pictl_guest},";
const STDIN = 0;
const FIELDS = [
  "pid",
  "start_time",
  "session_name",
  "window_id",
  "window_index",
  "window_name",
  OUR_WINDOW_NAME,
  "pane_index",
  "pane_tty",
  LENDER,
] as const;

/** What tmux says of a pane: each of `FIELDS`, and its window's own `automatic-rename` option. */
type PaneFacts = Record<(typeof FIELDS)[number] | "automatic-rename", string>;

export function tmuxPaneFromEnvironment(env: NodeJS.ProcessEnv): PaneClaim | undefined {
  // `$TMUX` is `socket,server pid,session number`, and the socket's path may hold commas.
  const [, socket, serverPid] = /^(.+),(\d+),-?\d+$/s.exec(env.TMUX ?? "") ?? [];
  const pane = env.TMUX_PANE ?? "";
  if (!socket || !/^%\d+$/.test(pane)) return undefined;
  return { socket, server_pid: Number(serverPid), pane };
}

export function inTmux(claim: PaneClaim, id: InstanceId, daemon: Daemon): Multiplexer {
  const { socket, server_pid, pane } = claim;

  /** On another terminal than the pane's, only the daemon can tell `nvim :terminal` from a graphical editor. */
  async function isInPane(tty: string): Promise<boolean> {
    const terminal = await stat(tty).catch(swallow("pane"));
    if (terminal?.rdev === fstatSync(STDIN).rdev) return true;
    const policy = { ...WAIT_FOR_DAEMON, background: true };
    const { instances } = await daemon.request("instances.list", {}, policy);
    return instances.some((row) => row.id === id && row.tmux?.pane === pane);
  }

  async function locate(): Promise<Position> {
    let facts = await readPaneFacts(socket, pane);
    // tmux answers for the session that was last used.
    if (facts[LENDER] !== "") facts = await readPaneFacts(socket, `${facts[LENDER]}:.${pane}`);
    // A new server on the same socket may have a pane with the same id.
    const isThere = facts.window_id !== "" && Number(facts.pid) === server_pid;
    const isOwn = isThere && (await isInPane(facts.pane_tty));
    if (!isOwn) throw outsideError("no_pane", "the pane is gone, or is not this Pi's");
    return {
      socket,
      server_pid,
      server_started_at: Number(facts.start_time) * 1000,
      session: facts.session_name,
      window_index: Number(facts.window_index),
      window: facts.window_name,
      named_by: windowNamedBy(facts),
      pane,
      pane_index: Number(facts.pane_index),
    };
  }

  return {
    jumpOrigin: { from_pane: pane, from_socket: socket },
    rename: (names) => daemon.request("tmux.name", { id, ...names }, { background: true }),
    locate,
    restorePlace: (lastKnown) => ({ tmux: lastKnown }),
  };
}

async function readPaneFacts(socket: string, pane: string): Promise<PaneFacts> {
  // The separator is random, because names may hold tabs and line breaks.
  const separator = crypto.randomUUID();
  const format = FIELDS.map((field) => `#{${field}}${separator}`).join("");
  const showFields = ["display-message", "-p", "-t", pane, format];
  // A rename sets the window's own option. A format would also show a global "off".
  const showOption = ["show", "-wqv", "-t", pane, "automatic-rename"];
  const argv = ["tmux", "-u", "-S", socket, ...showFields, ";", ...showOption];
  const output = await outputOf(nodeHost, argv);

  const values = output.split(separator);
  const fields = Object.fromEntries(FIELDS.map((field, at) => [field, values[at] ?? ""]));
  return { ...fields, "automatic-rename": values.at(-1)?.trim() ?? "" } as PaneFacts;
}

function windowNamedBy(facts: PaneFacts): TmuxPlace["named_by"] {
  if (facts["automatic-rename"] !== "off") return "tmux";
  return facts.window_name === facts[OUR_WINDOW_NAME] ? "pictl" : "user";
}
