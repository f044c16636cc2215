import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The folder where every Pi, the daemon and the clients meet. All paths are absolute. */
export interface Home {
  root: string;
  live: string;
  state: string;
  socket: string;
}

/** What `pictl setup` noted beside the extension. */
export interface Install {
  /** Absent when Pi loads the extension from a source tree. */
  version?: string;
  /** The program to run as `pictl`. */
  pictl: string;
}

export function findHome(): Home {
  const root = resolve(process.env.PICTL_HOME || join(homedir(), ".pi", "pictl"));
  return {
    root,
    live: join(root, "live"),
    state: join(root, "state"),
    socket: join(root, "pid.sock"),
  };
}

export function readInstall(): Install {
  try {
    const text = readFileSync(new URL("install.json", import.meta.url), "utf8");
    const { version, pictl } = JSON.parse(text) as Record<string, unknown>;
    if (typeof version === "string" && typeof pictl === "string") return { version, pictl };
  } catch {
    // Not installed by `pictl setup`.
  }
  return { pictl: "pictl" };
}
