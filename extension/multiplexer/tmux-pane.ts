// This Pi's pane. Asked directly, so that a restore entry needs no daemon.

import { spawnSync } from "node:child_process";
import { inert } from "../pi/notify.ts";
import type { PaneClaim, TmuxPlace } from "../protocol.d.ts";
import { run, type Multiplexer, type Names } from "../subprocess.ts";

/** Options that hold the names we gave, so that any other name is known to be a person's. */
const OUR_WINDOW_NAME = "@pictl_window_name";
const OUR_SESSION_NAME = "@pictl_session_name";
const FIELDS = [
  "pid",
  "pane_index",
  "window_id",
  "window_index",
  "window_name",
  OUR_WINDOW_NAME,
  "session_id",
  "session_name",
  OUR_SESSION_NAME,
] as const;
const GIVE_BACK_MS = 1000;

type Facts = Record<(typeof FIELDS)[number], string> & { namedBy: TmuxPlace["named_by"] };

export async function tmuxPlace(claim: PaneClaim): Promise<TmuxPlace> {
  const facts = await describe(claim);
  return {
    socket: claim.socket,
    server_pid: Number(facts.pid),
    session: facts.session_name,
    window_index: Number(facts.window_index),
    window: facts.window_name,
    named_by: facts.namedBy,
    pane: claim.pane,
    pane_index: Number(facts.pane_index),
  };
}

export class Tmux implements Multiplexer {
  readonly #claim: PaneClaim;

  constructor(claim: PaneClaim) {
    this.#claim = claim;
  }

  async rename({ session, window }: Names): Promise<void> {
    const claim = this.#claim;
    const facts = await describe(claim);
    const { window_id, session_id, session_name } = facts;
    if (window && facts.namedBy !== "user") {
      await tmux(
        claim,
        ["rename-window", "-t", window_id, "--", literal(window)],
        ["set", "-w", "-t", window_id, OUR_WINDOW_NAME, window],
      );
    }

    if (!/^\d+$/.test(session_name) && session_name !== facts[OUR_SESSION_NAME]) return;
    const windows = await lines(claim, "list-windows", "-t", session_id, "-F", "#{window_id}");
    if (windows.some((other) => Number(other.slice(1)) < Number(window_id.slice(1)))) return;
    const taken = (await lines(claim, "list-sessions", "-F", "#{session_name}")).filter(
      (name) => name !== session_name,
    );
    // tmux itself would replace the first two, escape the next two, and draw the last as a style.
    const wanted = inert(session).replace(/[.:\\$]|#(?=\[)/g, "_");
    let name = wanted;
    for (let suffix = 2; taken.includes(name); suffix++) name = `${wanted}-${suffix}`;
    await tmux(
      claim,
      ["rename-session", "-t", session_id, "--", literal(name)],
      ["set", "-t", session_id, "--", OUR_SESSION_NAME, name],
    );
  }
}

/** Lets tmux name the window again, if it still has our name. Synchronous, for Pi is leaving. */
export function giveWindowBack({ socket, pane }: PaneClaim): void {
  const isOurs = `#{&&:#{${OUR_WINDOW_NAME}},#{==:#{window_name},#{${OUR_WINDOW_NAME}}}}`;
  const unset = `set -wu -t ${pane} automatic-rename ; set -wu -t ${pane} ${OUR_WINDOW_NAME}`;
  const options = { stdio: "ignore", timeout: GIVE_BACK_MS, killSignal: "SIGKILL" } as const;
  spawnSync("tmux", ["-S", socket, "if", "-F", "-t", pane, isOurs, unset], options);
}

async function describe(claim: PaneClaim): Promise<Facts> {
  // Names may hold tabs and line breaks.
  const mark = crypto.randomUUID();
  const format = FIELDS.map((field) => `#{${field}}${mark}`).join("");
  const { pane, server_pid } = claim;
  const answer = await tmux(
    claim,
    ["display-message", "-p", "-t", pane, format],
    ["show", "-wqv", "-t", pane, "automatic-rename"],
  );
  const values = answer.split(mark);
  const facts = Object.fromEntries(FIELDS.map((field, at) => [field, values[at] ?? ""])) as Facts;
  if (!facts.window_id || Number(facts.pid) !== server_pid) throw new Error("the pane is gone");
  // The window's own option, which only a rename sets; the format would also show a global "off".
  const wasRenamed = values.at(-1)?.trim() === "off";
  const isOurs = facts.window_name === facts[OUR_WINDOW_NAME];
  return { ...facts, namedBy: !wasRenamed ? "tmux" : isOurs ? "pictl" : "user" };
}

async function lines(claim: PaneClaim, ...command: string[]): Promise<string[]> {
  return (await tmux(claim, command)).trimEnd().split("\n");
}

function tmux({ socket }: PaneClaim, ...commands: string[][]): Promise<string> {
  // tmux takes a final `;` for the end of the command.
  const words = commands.flatMap((command) => [
    ...command.map((word) => word.replace(/;$/, "\\;")),
    ";",
  ]);
  return run("tmux", ["-u", "-S", socket, ...words]);
}

/** Renames expand formats, and `#(…)` would run a command. */
function literal(name: string): string {
  return name.replaceAll("#", "##");
}
