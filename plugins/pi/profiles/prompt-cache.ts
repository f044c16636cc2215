// A system prompt that changes costs the provider's whole cache of the conversation. So it keeps
// the handoffs of its first turn, through reloads too, until that cache is lost anyway.

import type { KeptState } from "../kept-state.ts";

export function handoffsInPrompt(kept: KeptState, latest: string): string {
  const prompt = keptPrompt(kept);
  prompt.handoffs ??= latest;
  return prompt.handoffs;
}

/** For another session or window, and after a compaction. */
export function forgetHandoffsInPrompt(kept: KeptState): void {
  keptPrompt(kept).handoffs = undefined;
}

function keptPrompt(kept: KeptState): { handoffs?: string } {
  return kept.keep("profiles.prompt", () => ({}));
}
