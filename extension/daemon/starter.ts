import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home, Install } from "../paths.ts";

const SHORTEST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 5 * 60_000;

/** Returns a function that asks `pictl` to start the daemon, ever more rarely if that fails. */
export function daemonStarter(home: Home, install: Install): () => void {
  let pauseMs = SHORTEST_PAUSE_MS;
  let notBefore = 0;

  return () => {
    const now = performance.now();
    if (now < notBefore || existsSync(join(home.state, "stopped"))) return;
    // Nobody asked for a whole further pause, so the last start worked.
    if (now > notBefore + pauseMs) pauseMs = SHORTEST_PAUSE_MS;
    notBefore = now + pauseMs;
    pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);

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
