// Checks a restored Pi against the one whose place it takes. If it may reach further, it takes no
// turn until a person types a prompt in its pane.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { isStartedByPersonsCommand } from "../pi/agent-sessions.ts";
import { lastingOptions } from "../pi/command-line.ts";
import { notify } from "../pi/notify.ts";
import type { Handover } from "../../runtime/protocol.d.ts";
import { restoredState } from "../restored.ts";
import { sanitize } from "../text.ts";
import { describeUnfinished, HOW_TO_AGREE, reasonToHold } from "../../runtime/comparison.ts";
import { flagChoices } from "./flags.ts";
import { readReach } from "./reach.ts";

const WIDGET = "pictl.restored";

/** Register this before the status, so that no row shows the session before it has been checked. */
export function registerHold(pi: ExtensionAPI, core: Core): void {
  const state = restoredState(core);
  const { handover } = state;
  if (!handover) return;

  function show(ctx: ExtensionContext): void {
    const { isHeld, reason } = state;
    const hold = isHeld ? reason : undefined;
    core.reporter.apply({ type: "hold_changed", hold }, { held: isHeld || undefined });
    const lines = hold && [`This Pi was ${sanitize(hold)}.`, HOW_TO_AGREE];
    ctx.ui.setWidget(
      WIDGET,
      lines ? lines.map((line) => ctx.ui.theme.fg("warning", line)) : undefined,
    );
  }

  function release(ctx: ExtensionContext): void {
    if (!state.isHeld) return;
    state.isHeld = false;
    show(ctx);
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    if (reason === "startup") {
      state.reason = await check(core, ctx, handover);
      state.isHeld = state.reason !== undefined;
      tellOfLosses(core, ctx, handover);
    }
    if (state.isHeld) show(ctx);
  });
  pi.on("input", ({ source }, ctx) => {
    if (source !== "extension") release(ctx);
  });
  pi.on("agent_start", (_event, ctx) => {
    // A typed command may start a run too. Any other run is an extension's, whose message stays in the session.
    if (isStartedByPersonsCommand(ctx)) release(ctx);
    if (state.isHeld) ctx.abort();
    else state.unfinished = undefined;
  });
  // A compaction sends the whole conversation too.
  pi.on("session_before_compact", () => (state.isHeld ? { cancel: true } : undefined));
}

async function check(
  core: Core,
  ctx: ExtensionContext,
  handover: Handover,
): Promise<string | undefined> {
  const reach = await readReach(core, ctx);
  const options = await lastingOptions().catch(() => []);
  const has = { ...reach, choices: { ...reach.choices, ...flagChoices(options) } };
  const reason = reasonToHold(handover, has);
  if (reason || handover.reach || options.some(([name]) => name === "--model")) return reason;
  // The entry does not say which model it had, but the session does.
  const chosen = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "model_change");
  if (!chosen || chosen.provider === ctx.model?.provider) return undefined;
  const choices = { ...has.choices, model: `${chosen.provider}/${chosen.modelId}` };
  return reasonToHold({ ...handover, reach: { ...has, choices } }, has);
}

function tellOfLosses(core: Core, ctx: ExtensionContext, { dropped, unfinished }: Handover): void {
  if (dropped.length > 0) notify(ctx, `Restored without ${dropped.join(", ")}.`, "warning");
  const summary = unfinished && describeUnfinished(unfinished);
  if (!summary) return;
  // A failure from before the restart has been told of already.
  const isNews = unfinished.running || unfinished.queued > 0;
  core.reporter.apply({ type: "left_unfinished", summary, isNews });
  if (isNews) notify(ctx, `Restored, but ${summary}.`, "warning");
}
