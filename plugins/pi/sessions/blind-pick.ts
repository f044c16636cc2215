// Remembers that a session was reached by its place in a list, so that nobody chose that very one.

import type { Core } from "../core.ts";

/** `latest` is `/r1` or `/r2`, and `step` is `/rn` or `/rp`. */
export type BlindPick = "latest" | "step";

interface BlindPicks {
  /** What led to the session that is open. */
  current?: BlindPick;
  /** What leads to the session that Pi is changing to. */
  next?: BlindPick;
}

export function blindPicks(core: Core): BlindPicks {
  return core.keep<BlindPicks>("sessions.picks", () => ({}));
}

export async function pickBlindly(
  core: Core,
  pick: BlindPick,
  changeSession: () => Promise<void>,
): Promise<void> {
  const picks = blindPicks(core);
  picks.next = pick;
  try {
    await changeSession();
  } finally {
    picks.next = undefined;
  }
}
