// Starts a Pi by running `pictl new`, which goes on if the dashboard or this Pi is closed.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Core } from "../core.ts";

/** A text that is empty has not been given. */
export interface NewPi {
  host?: string | null;
  /** The selected agent's. Nothing is taken of its task. */
  beside?: string | null;
  prompt: string;
  branch: string;
}

/** Resolves to that command's notes, and rejects in its words. */
export async function startPi({ install, home }: Core, wanted: NewPi): Promise<string[]> {
  const options = Object.entries({ host: wanted.host, cwd: wanted.beside, worktree: wanted.branch })
    .filter(([, value]) => value)
    .map(([option, value]) => `--${option}=${String(value)}`);
  if (wanted.beside) options.push("--stand-alone");
  const child = spawn(install.pictl, ["new", ...options], {
    env: { ...process.env, PICTL_HOME: home.root, PICTL_PARENT: undefined },
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  // A command that fails need not read its input.
  child.stdin.on("error", () => undefined).end(wanted.prompt);
  const [complaint] = await Promise.all([text(child.stderr), once(child, "close")]);
  const said = complaint.trim().replaceAll(/^pictl: /gm, "");
  if (child.exitCode !== 0) throw new Error(said);
  return said.split("\n").filter(Boolean);
}
