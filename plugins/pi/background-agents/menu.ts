// `/agents`.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { notify } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { activeAgents, finishedAgents } from "./list.ts";
import { showAgentOverlay } from "./overlay.ts";
import { runningAgents } from "./pool.ts";

export async function showAgentsMenu(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  profile: string,
): Promise<void> {
  const active = await activeAgents(core.daemon, profile);
  const all = [...active, ...(await finishedAgents(core.daemon, profile))];
  if (all.length === 0) {
    notify(ctx, "There are no background agents. The model starts them with its spawn tool.");
    return;
  }
  const labels = all.map((agent) => agent.label);
  const label = await ctx.ui.select("Background agents", labels);
  const chosen = all.find((agent) => agent.label === label);
  if (!chosen) return;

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
