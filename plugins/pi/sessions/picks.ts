// Remembers that a session was reached by its place in a list, so that nobody chose that very one.

import type { Core } from "../core.ts";

/** `latest` is `/r1` or `/r2`, and `step` is `/rn` or `/rp`. */
export type PickByPlace = "latest" | "step";

interface PicksByPlace {
  /** What led to the session that is open. */
  current?: PickByPlace;
  /** What leads to the session that Pi is changing to. */
  next?: PickByPlace;
}

export function picksByPlace(core: Core): PicksByPlace {
  return core.keep<PicksByPlace>("sessions.picks", () => ({}));
}

export async function pickByPlace(
  core: Core,
  pick: PickByPlace,
  changeSession: () => Promise<void>,
): Promise<void> {
  const picks = picksByPlace(core);
  picks.next = pick;
  try {
    await changeSession();
  } finally {
    picks.next = undefined;
  }
}
