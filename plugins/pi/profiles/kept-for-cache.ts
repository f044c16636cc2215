// The parts of a member's requests that stay unchanged, also through a reload. A change near the start of a
// request costs the provider's whole cache of the conversation.

import type { Core } from "../core.ts";

/** What one provider has been given of the main conversation. */
export interface View {
  /** The view and then its news, each with the index of the message that it stands before. */
  parts: { at: number; text: string }[];
  /** The session file and the settings that it was made with. */
  source?: string;
  /** The ids of the last message and the latest summary in it. */
  last?: string;
  summary?: string;
  /** Why something is missing, if the model has been told that. */
  leftOut?: string;
}

interface Kept {
  /** The latest handoffs, as of the first turn. */
  handoffs?: string;
  views?: Record<string, View | undefined>;
}

export function keptForCache(core: Core): Kept {
  return core.keep("profiles.prompt", () => ({}));
}

/** For when the cache is lost anyway: in another session or window, and after a compaction. */
export function forgetKeptForCache(core: Core): void {
  Object.assign(keptForCache(core), { handoffs: undefined, views: undefined });
}
