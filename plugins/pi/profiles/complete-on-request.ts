// `/complete`, when the daemon asks for it.

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { messageOf, RpcError } from "../../runtime/errors.ts";
import { checkNotExpired } from "../../runtime/link/methods.ts";
import { checkNotHeld } from "../../runtime/restore/hold.ts";
import type { Commands } from "../api/commands.ts";
import type { Core } from "../core.ts";

/** `complete` resolves to false if someone cancels it. */
export function completeOnRequest(
  { daemon, hold }: Core,
  commands: Commands,
  complete: (ctx: ExtensionCommandContext) => Promise<boolean>,
): void {
  /** Resolves to why the window stays open, if it does. */
  let failure = Promise.resolve<string | undefined>(
    "its Pi has reloaded, so the window stays open",
  );
  daemon.onRequest("link.complete", ({ expires_at }) => {
    checkNotExpired(expires_at, "that Pi");
    checkNotHeld(hold, "that Pi");
    failure = commands
      .runInside("complete", complete)
      .then(
        (isDone) => (isDone ? undefined : "that was cancelled, so the window stays open"),
        messageOf,
      );
    return {};
  });
  daemon.onRequest("link.completion", async () => {
    const cause = await failure;
    if (cause) throw new RpcError("refused", cause);
    return {};
  });
}
