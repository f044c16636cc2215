// Pi gives the reason `quit` for a signal too, so the signals are watched here.

import { isatty } from "node:tty";
import type { Core } from "../core.ts";

/** Returns a function that tells whether Pi is ending against its user's will. */
export function watchSignals(core: Core): () => boolean {
  const seen = core.keep("signals", () => {
    const state = { signalled: false, hadTerminal: isatty(0) };
    for (const signal of ["SIGHUP", "SIGTERM"] as const) {
      // Removed before Pi's own listeners run, for some of them act only if they are the last.
      process.prependOnceListener(signal, () => {
        state.signalled = true;
        if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
      });
    }
    return state;
  });
  return () => seen.signalled || (seen.hadTerminal && !isatty(0));
}
