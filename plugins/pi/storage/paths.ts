// Where pictl and Pi keep their files.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { realPath } from "../user-files/index.ts";

/** The folder where every Pi, the daemon and the clients meet. All paths are absolute. */
export interface Home {
  root: string;
  live: string;
  state: string;
  socket: string;
}

export function findHome(): Home {
  const root = expand(process.env.PICTL_HOME || "~/.pi/pictl");
  return {
    root,
    live: join(root, "live"),
    state: join(root, "state"),
    socket: join(root, "pid.sock"),
  };
}

/** Pi's agent directory. Its `--agent-dir` option sets the variable too. */
export function agentDir(): string {
  return expand(process.env.PI_CODING_AGENT_DIR || "~/.pi/agent");
}

/** Makes a path absolute, and reads `~` as Pi does. */
export function expand(path: string): string {
  return resolve(path.replace(/^~(?=\/|$)/, () => homedir()));
}

/** Each session's file, by the path that Pi has for it. That may be relative, or a link. */
const realSessionFiles = new Map<string, string>();

/** Await it as a session starts, before anything calls `sessionFileOf`. */
export async function locateSessionFile(ctx: ExtensionContext): Promise<void> {
  const file = ctx.sessionManager.getSessionFile();
  if (file) realSessionFiles.set(file, await realPath(file));
}

/** Where the session is, or will be, saved. */
export function sessionFileOf(ctx: ExtensionContext): string | undefined {
  const file = ctx.sessionManager.getSessionFile();
  return file && (realSessionFiles.get(file) ?? resolve(file));
}
