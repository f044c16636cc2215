// Checks a restored Pi against the one whose place it takes. If it may reach further, it takes no
// turn until a person types a prompt in its pane.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import type { Handover } from "../../runtime/protocol.d.ts";
import { reasonToHold } from "../../runtime/restore/comparison.ts";
import { describeUnfinished, HOW_TO_AGREE, isNews } from "../../runtime/restore/hold.ts";
import { lastingOptions } from "../api/command-line.ts";
import { keepWarning, notify } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { isStartedByPersonsCommand } from "../private/agent-sessions.ts";
import { sanitize } from "../text.ts";
import { flagChoices } from "./flags.ts";
import { readReach } from "./reach.ts";

const WIDGET = "pictl.restored";

/** Register this before the status, so that no row shows the session before it has been checked. */
export function registerHold(pi: ExtensionAPI, core: Core): void {
  const state = core.hold;
  const { handover } = state;
  if (!handover) return;

  function show(ctx: ExtensionContext): void {
    const { isHeld, reason = "" } = state;
    core.reporter.refresh({ held: isHeld || undefined });
    keepWarning(ctx, WIDGET, isHeld && [`This Pi was ${sanitize(reason)}.`, HOW_TO_AGREE]);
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
      tellOfLosses(ctx, handover);
    } else if (reason !== "reload") {
      state.unfinished = undefined;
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
  const options = (await lastingOptions().catch(swallow("restore check"))) ?? [];
  const has = { ...reach, choices: { ...reach.choices, ...flagChoices(options) } };
  const reason = reasonToHold(handover, has);
  if (reason || handover.reach || options.some(([name]) => name === "--model")) return reason;
  // The entry does not say which model it had, but the session does.
  const chosen = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "model_change");
  if (!chosen || chosen.provider === ctx.model?.provider) return undefined;
  const choices = { ...has.choices, model: `${chosen.provider}/${chosen.modelId}` };
  return reasonToHold({ ...handover, reach: { ...has, choices } }, has);
}

function tellOfLosses(ctx: ExtensionContext, { dropped, unfinished }: Handover): void {
  if (dropped.length > 0) notify(ctx, `Restored without ${dropped.join(", ")}.`, "warning");
  const summary = unfinished && describeUnfinished(unfinished);
  if (summary && isNews(unfinished)) notify(ctx, `Restored, but ${summary}.`, "warning");
}
