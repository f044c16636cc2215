import type { AgentHost } from "../host.ts";

const MIN_START_INTERVAL_MS = 5000;
const MAX_START_INTERVAL_MS = 5 * 60_000;

/** Returns a function that asks `pictl` to start the daemon, ever more rarely if that fails. */
export function daemonStarter(host: AgentHost, home: string, pictl: string): () => Promise<void> {
  let intervalMs = MIN_START_INTERVAL_MS;
  let notBefore = 0;

  return async () => {
    // `pictl daemon stop` leaves this file, so that no agent undoes the stop.
    if (host.now() < notBefore || (await host.exists(`${home}/state/stopped`))) return;
    const now = host.now();
    // Another call has started it meanwhile.
    if (now < notBefore) return;
    // No start was needed for a whole further interval, so the last one worked.
    if (now > notBefore + intervalMs) intervalMs = MIN_START_INTERVAL_MS;
    notBefore = now + intervalMs;
    intervalMs = Math.min(intervalMs * 2, MAX_START_INTERVAL_MS);
    host.launch([pictl, "daemon", "start", "--unless-stopped"], home);
  };
}
