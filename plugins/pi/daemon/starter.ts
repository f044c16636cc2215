import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Install } from "../install/locate.ts";
import type { Home } from "../paths.ts";

const MIN_START_INTERVAL_MS = 5000;
const MAX_START_INTERVAL_MS = 5 * 60_000;

/** Returns a function that asks `pictl` to start the daemon, ever more rarely if that fails. */
export function daemonStarter(home: Home, install: Install): () => void {
  let intervalMs = MIN_START_INTERVAL_MS;
  let notBefore = 0;

  return () => {
    const now = performance.now();
    if (now < notBefore) return;
    // `pictl daemon stop` leaves this file, so that no Pi undoes the stop.
    if (existsSync(join(home.state, "stopped"))) return;
    // No start was needed for a whole further interval, so the last one worked.
    if (now > notBefore + intervalMs) intervalMs = MIN_START_INTERVAL_MS;
    notBefore = now + intervalMs;
    intervalMs = Math.min(intervalMs * 2, MAX_START_INTERVAL_MS);

    try {
      spawn(install.pictl, ["daemon", "start", "--unless-stopped"], {
        cwd: "/",
        env: { ...process.env, PICTL_HOME: home.root, PICTL_PARENT: undefined },
        detached: true,
        stdio: "ignore",
      })
        .on("error", () => undefined)
        .unref();
    } catch {
      // Pi works without a daemon, and `pictl doctor` says why there is none.
    }
  };
}
