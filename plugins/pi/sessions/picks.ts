// Remembers that a session was reached in a way by which nobody chose that very one.

import type { Core } from "../core.ts";

/** `latest` is `/r1` or `/r2`, `step` is `/rn` or `/rp`, and `extension` is any command of another extension. */
export type UnchosenPick = "latest" | "step" | "extension";

interface UnchosenPicks {
  /** What led to the session that is open. */
  current?: UnchosenPick;
  /** What leads to the session that Pi is changing to. */
  next?: UnchosenPick;
}

export function unchosenPicks(core: Core): UnchosenPicks {
  return core.keep<UnchosenPicks>("sessions.picks", () => ({}));
}

export async function pickUnchosen<T>(
  core: Core,
  pick: UnchosenPick,
  changeSession: () => Promise<T>,
): Promise<T> {
  const picks = unchosenPicks(core);
  picks.next = pick;
  try {
    return await changeSession();
  } finally {
    picks.next = undefined;
  }
}
