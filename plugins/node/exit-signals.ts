// Why an agent is exiting. Neither Pi nor OpenCode tells a signal from a quit, so the signals are watched here.

import { isatty } from "node:tty";

export const EXIT_SIGNALS = ["SIGHUP", "SIGTERM"] as const;

/** Returns a function that tells whether a signal or a lost terminal is what ends the agent. */
export function watchExitSignals(kept?: {
  keep<T>(key: "signals", create: () => T): T;
}): () => boolean {
  const seen = kept?.keep("signals", startWatching) ?? startWatching();
  return () => {
    const hasLostTerminal = seen.hadTerminal && !isatty(0);
    return seen.signalled || hasLostTerminal;
  };
}

function startWatching(): { signalled: boolean; hadTerminal: boolean } {
  const seen = { signalled: false, hadTerminal: isatty(0) };
  for (const signal of EXIT_SIGNALS) {
    // This one is removed before the agent's listeners run, as some of them act only if they are the last.
    process.prependOnceListener(signal, () => {
      seen.signalled = true;
      // Listening has turned off the signal's default action, which is to end the process.
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    });
  }
  return seen;
}
