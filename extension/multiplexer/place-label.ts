// Where a row's Pi is, in words.

import type { Instance } from "../protocol.d.ts";

export interface PlaceLabel {
  text: string;
  /** The multiplexer did not answer, so this is only the last known place. */
  isStale: boolean;
}

/** Returns nothing for a Pi that has no place. */
export function placeLabel({ tmux, rex }: Instance, isHeadless: boolean): PlaceLabel | undefined {
  if (tmux) {
    return { text: `${tmux.session}:${tmux.window_index} ${tmux.window}`, isStale: tmux.stale };
  }
  // The daemon checks a pane, but not a block, which a headless Pi may merely have inherited.
  if (rex && !isHeadless) return { text: `rex ${rex.block}`, isStale: false };
  return undefined;
}
