// A system prompt that changes costs the provider's whole cache of the conversation. So it keeps
// the handoffs of its first turn, through reloads too, until that cache is lost anyway.

import type { Core } from "../core.ts";

export function handoffsInPrompt(core: Core, latest: string): string {
  const prompt = keptPrompt(core);
  prompt.handoffs ??= latest;
  return prompt.handoffs;
}

/** For another session or window, and after a compaction. */
export function forgetHandoffsInPrompt(core: Core): void {
  keptPrompt(core).handoffs = undefined;
}

function keptPrompt(core: Core): { handoffs?: string } {
  return core.keep("profiles.prompt", () => ({}));
}
