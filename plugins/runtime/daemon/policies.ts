// The request policies that several capabilities use. With no policy, a request has five seconds,
// and fails at once if there is no daemon.

import type { RequestPolicy } from "./daemon.ts";

/** Waits for a daemon that is starting, within the same five seconds. */
export const WAIT_FOR_DAEMON: RequestPolicy = { awaitStart: true };

/** For a request that is safe to repeat, and must get through even if the daemon dies meanwhile. */
export const REPEAT_UNTIL_ANSWERED: RequestPolicy = {
  awaitStart: true,
  repeatable: true,
  timeoutMs: 10_000,
};
