// The terminal plugin that OpenCode 2 loads. All but what `private.ts` says comes from the published interface.

import { watchExitSignals } from "../node/exit-signals.ts";
import { inBackground } from "../runtime/error-log.ts";
import { follow } from "./follower.ts";
import type { Api } from "./api.d.ts";

const KEPT = Symbol.for("pictl.opencode2");
/** A plugin that has not been set up again by then has been turned off. */
const RELOAD_TIMEOUT_MS = 10_000;

interface Kept {
  stop(how: { isOnPurpose: boolean }): Promise<void>;
  wasInterrupted(): boolean;
  timer?: NodeJS.Timeout;
}

/** OpenCode sets up every plugin anew whenever their list changes. The row and its queue outlast that. */
function setup(api: Api): () => Promise<void> {
  const shared = globalThis as { [KEPT]?: Kept };
  shared[KEPT] ??= {
    stop: follow(api),
    wasInterrupted: watchExitSignals(),
  };
  const kept = shared[KEPT];
  clearTimeout(kept.timer);

  function stop(): Promise<void> {
    shared[KEPT] = undefined;
    return kept.stop({ isOnPurpose: !kept.wasInterrupted() });
  }

  return async () => {
    if (api.renderer.isDestroyed) return stop();
    kept.timer = setTimeout(() => inBackground("stop", stop()), RELOAD_TIMEOUT_MS).unref();
  };
}

export default { id: "pictl", setup };
