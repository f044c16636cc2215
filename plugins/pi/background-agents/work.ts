// An agent's own task: its branch, its worktree and its ports. `pictl` makes it, as for `pictl new -w`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { nodeHost } from "../../node/host.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { succeeds } from "../../runtime/errors.ts";
import type { AgentWork, Task } from "../../runtime/protocol.d.ts";
import { parseJson } from "../../runtime/text/json.ts";
import type { Core } from "../core.ts";

/** As long as `pictl new` gives a set-up command. */
const SET_UP_TIMEOUT_MS = 30 * 60_000;
const GIT_TIMEOUT_MS = 30_000;
const DIRENV_TIMEOUT_MS = 5 * 60_000;
const NO_DIRENV =
  "direnv loads nothing in the task's worktree, so its agent would lack this folder's variables, or share " +
  "its database and port. Ask the user to add `direnv allow` to `setup` in pictl's config.toml, and an " +
  "untracked .envrc to `copy`.";
const LAST_OUTPUT_MS = 50;
const MAX_ERROR_LENGTH = 4000;

/** Where an agent with a task of its own is started. */
export interface Workplace extends Pick<AgentWork, "id" | "name"> {
  folder: string;
  /** What differs there from the parent's variables. */
  variables: NodeJS.ProcessEnv;
  /** What would surprise the user, such as a hook that was not run. */
  notes: string[];
}

/** What `pictl plugin task` prints. */
type Prepared = Omit<Workplace, "variables"> & { port: number };

/** Makes a task from the folder `cwd`, and gives it to `start`. If that fails, the task is undone. */
export async function withNewTask<T>(
  { install }: Core,
  { cwd, branch, signal }: { cwd: string; branch: string; signal?: AbortSignal },
  start: (place: Workplace) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  // It is detached, so that git asks nothing on Pi's terminal, and a signal reaches the set-up command too.
  const maker = spawn(install.pictl, ["plugin", "task", "--", cwd, branch], { detached: true });
  let errors = "";
  maker.stdin.on("error", () => undefined);
  maker.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-MAX_ERROR_LENGTH);
  });
  // A server that the set-up command has left running keeps the pipes open.
  const ended = once(maker, "exit").then(() => delay(LAST_OUTPUT_MS));
  const cancel = () => succeeds(() => maker.pid && process.kill(-maker.pid, "SIGTERM"));
  const deadline = setTimeout(cancel, SET_UP_TIMEOUT_MS);
  signal?.addEventListener("abort", cancel);
  process.once("exit", cancel);
  const printed = once(createInterface(maker.stdout), "line") as Promise<string[]>;
  const [line] = await Promise.race([printed, ended.then(() => [])]).finally(() => {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", cancel);
    process.off("exit", cancel);
  });
  if (line === undefined) throw new Error(`The agent was not started.\n${errors.trim()}`);
  try {
    const result = await start(await withVariables(JSON.parse(line) as Prepared));
    maker.stdin.write("started\n");
    return result;
  } finally {
    maker.stdin.end();
    await ended;
    // The standalone Pi's pipes lack this method.
    (maker.stderr as Partial<Socket>).unref?.();
  }
}

/** The task of an agent that is to go on in `folder`. */
export async function workplaceOf(core: Core, work: AgentWork, folder: string): Promise<Workplace> {
  const { id, name, port, ended, folder: top } = await findTask(core, work);
  if (ended || !top) throw new Error(`Its task ${name} has no worktree now. Start a new agent.`);
  return withVariables({ id, name, folder, port, notes: [] });
}

/** direnv swaps the folders' variables, as in a shell. Rejects if it would only unload the parent's. */
async function withVariables({ port, ...place }: Prepared): Promise<Workplace> {
  const own = { PICTL_PORT: String(port), PWD: place.folder };
  if (!process.env.DIRENV_DIR) return { ...place, variables: own };
  const options = {
    cwd: place.folder,
    env: { ...process.env, ...own },
    timeoutMs: DIRENV_TIMEOUT_MS,
  };
  const { exitCode, stdout } = await nodeHost.run(["direnv", "export", "json"], options);
  // It prints nothing if both folders are below one `.envrc`.
  const changes = (parseJson(stdout) ?? {}) as Record<string, string | null>;
  if (exitCode !== 0 || changes.DIRENV_DIR === null) throw new Error(NO_DIRENV);
  const loaded = Object.entries(changes).map(
    ([name, value]) => [name, value ?? undefined] as const,
  );
  return { ...place, variables: { ...Object.fromEntries(loaded), ...own } };
}

export async function stateOfWork(core: Core, work: AgentWork): Promise<AgentWork["state"]> {
  return findTask(core, work).then(
    ({ state }) => state,
    () => "unknown",
  );
}

function findTask({ daemon }: Core, { id }: AgentWork): Promise<Task> {
  const policy = { ...WAIT_FOR_DAEMON, timeoutMs: GIT_TIMEOUT_MS };
  return daemon.request("tasks.get", { target: id, or_ended: true }, policy);
}
