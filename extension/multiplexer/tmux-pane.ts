// This Pi's tmux pane. The daemon runs tmux for us, except for two things that must work with no
// daemon or an old one: locating the pane for the restore entry, and releasing the window's name.

import { spawnSync } from "node:child_process";
import type { Daemon } from "../daemon/daemon.ts";
import type { InstanceId, PaneClaim, TmuxPlace } from "../protocol.d.ts";
import { runProgram } from "../subprocess.ts";
import type { Multiplexer, Names, Position } from "./index.ts";

/** The window option in which the daemon notes the name it gave. Any other name is a person's. */
const OUR_WINDOW_NAME = "@pictl_window_name";
const FIELDS = [
  "pid",
  "session_name",
  "window_id",
  "window_index",
  "window_name",
  OUR_WINDOW_NAME,
  "pane_index",
] as const;
const RELEASE_TIMEOUT_MS = 1000;

/** What tmux says of a pane: each of `FIELDS`, and its window's own `automatic-rename` option. */
type PaneFacts = Record<(typeof FIELDS)[number] | "automatic-rename", string>;

export function tmuxPaneFromEnvironment(env: NodeJS.ProcessEnv): PaneClaim | undefined {
  // `$TMUX` is `socket,server pid,session number`, and the socket's path may hold commas.
  const [, socket, serverPid] = /^(.+),(\d+),-?\d+$/s.exec(env.TMUX ?? "") ?? [];
  const pane = env.TMUX_PANE ?? "";
  if (!socket || !/^%\d+$/.test(pane)) return undefined;
  return { socket, server_pid: Number(serverPid), pane };
}

export class TmuxPane implements Multiplexer {
  readonly #claim: PaneClaim;
  readonly #id: InstanceId;
  readonly #daemon: Daemon;

  constructor(claim: PaneClaim, id: InstanceId, daemon: Daemon) {
    this.#claim = claim;
    this.#id = id;
    this.#daemon = daemon;
  }

  get jumpOrigin() {
    return { from_pane: this.#claim.pane, from_socket: this.#claim.socket };
  }

  /** Rejects with `method_not_found` if the daemon is of release 0.1. */
  async rename(names: Names): Promise<void> {
    await this.#daemon.request("tmux.name", { id: this.#id, ...names }, { background: true });
  }

  releaseWindowName(): void {
    const { socket, pane } = this.#claim;
    const hasOurName = `#{&&:#{${OUR_WINDOW_NAME}},#{==:#{window_name},#{${OUR_WINDOW_NAME}}}}`;
    const release = `set -wu -t ${pane} automatic-rename ; set -wu -t ${pane} ${OUR_WINDOW_NAME}`;
    spawnSync("tmux", ["-S", socket, "if", "-F", "-t", pane, hasOurName, release], {
      stdio: "ignore",
      timeout: RELEASE_TIMEOUT_MS,
      killSignal: "SIGKILL",
    });
  }

  async locate(): Promise<Position> {
    const { socket, server_pid, pane } = this.#claim;
    const facts = await readPaneFacts(this.#claim);
    // A new server on the same socket may have a pane with the same id.
    if (!facts.window_id || Number(facts.pid) !== server_pid) throw new Error("the pane is gone");
    return {
      socket,
      server_pid,
      session: facts.session_name,
      window_index: Number(facts.window_index),
      window: facts.window_name,
      named_by: windowNamedBy(facts),
      pane,
      pane_index: Number(facts.pane_index),
    };
  }

  restorePlace(lastKnown: Position | undefined) {
    return { tmux: lastKnown };
  }
}

async function readPaneFacts({ socket, pane }: PaneClaim): Promise<PaneFacts> {
  // The separator is random, because names may hold tabs and line breaks.
  const separator = crypto.randomUUID();
  const format = FIELDS.map((field) => `#{${field}}${separator}`).join("");
  const showFields = ["display-message", "-p", "-t", pane, format];
  // A rename sets the window's own option. A format would also show a global "off".
  const showOption = ["show", "-wqv", "-t", pane, "automatic-rename"];
  const output = await runProgram("tmux", ["-u", "-S", socket, ...showFields, ";", ...showOption]);

  const values = output.split(separator);
  const fields = Object.fromEntries(FIELDS.map((field, at) => [field, values[at] ?? ""]));
  return { ...fields, "automatic-rename": values.at(-1)?.trim() ?? "" } as PaneFacts;
}

function windowNamedBy(facts: PaneFacts): TmuxPlace["named_by"] {
  if (facts["automatic-rename"] !== "off") return "tmux";
  return facts.window_name === facts[OUR_WINDOW_NAME] ? "pictl" : "user";
}
