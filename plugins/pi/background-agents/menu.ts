// `/agents`.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { notify } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { jumpTo } from "../multiplexer/index.ts";
import { openAndFinished, type ListedAgent } from "./list.ts";
import { showAgentOverlay } from "./overlay.ts";
import { runningAgents } from "./pool.ts";

/** Longer than a window may take to write its handoff and store it. */
const WAIT_FOR_HANDOFF = { timeoutMs: 10 * 60_000 };

export async function showAgentsMenu(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  profile: string,
): Promise<void> {
  const all = await openAndFinished(core, profile);
  if (all.length === 0) {
    notify(
      ctx,
      "There are no windows or background agents. The model starts agents with its spawn tool.",
    );
    return;
  }
  const labels = all.map((agent) => agent.label);
  const label = await ctx.ui.select("Background agents and windows", labels);
  const chosen = all.find((agent) => agent.label === label);
  if (!chosen) return;
  if (chosen.isWindow) {
    await actOnWindow(core, ctx, chosen);
    return;
  }

  const own = runningAgents(core).find(({ id }) => id === chosen.id);
  const action = own ? await ctx.ui.select(chosen.label, ["Open", "Stop"]) : "Open";
  if (!action) return;
  if (action === "Stop") {
    notify(ctx, `Stopping the agent ${chosen.id}.`);
    own?.stop();
  } else if (ctx.mode === "tui") {
    await showAgentOverlay(pi, core, ctx, profile, chosen.id);
  } else {
    notify(ctx, `Open it in a terminal with: pictl attach ${chosen.id}`);
  }
}

async function actOnWindow(
  core: Core,
  ctx: ExtensionContext,
  { id, label, row }: ListedAgent,
): Promise<void> {
  const action = await ctx.ui.select(label, ["Jump to it", "Complete"]);
  if (action === "Complete") {
    notify(ctx, `The window ${id} is asked for its handoff.`);
    await core.daemon.request("profiles.complete", { target: id }, WAIT_FOR_HANDOFF);
  } else if (action) {
    await jumpTo(core, row?.id ?? id);
  }
}
