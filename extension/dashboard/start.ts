// Starts a Pi by running `pictl new`, which goes on if the dashboard or this Pi is closed.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Core } from "../core.ts";

/** A text that is empty has not been given. */
export interface NewPi {
  host?: string | null;
  folder: string;
  prompt: string;
  branch: string;
}

/** Rejects in that command's words. */
export async function startPi({ install, home }: Core, wanted: NewPi): Promise<void> {
  const options = Object.entries({ host: wanted.host, cwd: wanted.folder, worktree: wanted.branch })
    .filter(([, value]) => value)
    .map(([option, value]) => `--${option}=${String(value)}`);
  const child = spawn(install.pictl, ["new", ...options], {
    env: { ...process.env, PICTL_HOME: home.root, PICTL_PARENT: undefined },
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  // A command that fails need not read its input.
  child.stdin.on("error", () => undefined).end(wanted.prompt);
  const [complaint] = await Promise.all([text(child.stderr), once(child, "close")]);
  if (child.exitCode !== 0) throw new Error(complaint.trim().replace(/^pictl: /, ""));
}
