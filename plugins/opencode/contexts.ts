// OpenCode's own state, which its screen shares with what a plugin draws. Both releases have it so.

import { swallow } from "../runtime/error-log.ts";

export const UNREADABLE =
  "pictl cannot tell which mode this release shows; type the prompt in its pane, or upgrade pictl";

/** `addToScreen` has OpenCode call `draw`. The result gives nothing until it has. */
export function followContexts(
  addToScreen: (draw: () => null) => unknown,
): () => unknown[] | undefined {
  let contexts: unknown[] | undefined;
  import("solid-js")
    .then(({ getOwner }) => {
      addToScreen(() => {
        const shared = getOwner()?.context ?? {};
        contexts = Object.getOwnPropertySymbols(shared).map((key) => shared[key]);
        return null;
      });
    })
    .catch((error: unknown) => {
      swallow("selection")(error);
      contexts = [];
    });
  return () => contexts;
}
