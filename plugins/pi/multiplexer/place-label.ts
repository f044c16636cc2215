// Where a row's Pi is, in words.

import type { Instance } from "../../runtime/protocol.d.ts";

/** Returns nothing for a Pi that has no place. A `?` marks one that is only the last known. */
export function placeLabel({ tmux, rex }: Instance, isHeadless: boolean): string | undefined {
  if (tmux) return `${tmux.session}:${tmux.window_index}${tmux.stale ? "?" : ""}`;
  // The daemon checks a pane, but not a block, which a headless Pi may merely have inherited.
  return rex && !isHeadless ? `rex ${rex.block}` : undefined;
}
