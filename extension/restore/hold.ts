// Names the flags that a restored Pi lacks. If nobody chose that, it takes no turn until it is prompted.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { typedCommand } from "../pi/agent-sessions.ts";
import { notify } from "../pi/notify.ts";
import { restoredState } from "../restored.ts";
import { sanitize } from "../text.ts";

const WIDGET = "pictl.restored";

export function holdUntilPrompted(pi: ExtensionAPI, core: Core): void {
  const state = restoredState(core);
  if (!state.handover) return;
  const { left_out, dropped } = state.handover;

  function release(ctx: ExtensionContext): void {
    if (state.isHeld) ctx.ui.setWidget(WIDGET, undefined);
    state.isHeld = false;
  }

  pi.on("session_start", ({ reason }, ctx) => {
    if (reason === "startup" && dropped.length > 0) {
      notify(ctx, `Restored without ${dropped.join(", ")}.`, "warning");
    }
    if (!state.isHeld) return;
    const flags = left_out.map((flag) => sanitize(flag.join(" "))).join(", ");
    const lines = [`Restored without ${flags}.`, "This Pi takes no turn until you prompt it."];
    ctx.ui.setWidget(
      WIDGET,
      lines.map((line) => ctx.ui.theme.fg("warning", line)),
    );
  });
  pi.on("input", ({ source }, ctx) => {
    const isFromPictlSend = core.keep<unknown[]>("link.sent", () => []).length > 0;
    if (source !== "extension" || isFromPictlSend) release(ctx);
  });
  pi.on("agent_start", (_event, ctx) => {
    // A typed command may start a run too. Any other run is an extension's, whose message stays in the session.
    if (typedCommand(ctx) !== undefined) release(ctx);
    if (state.isHeld) ctx.abort();
  });
}
