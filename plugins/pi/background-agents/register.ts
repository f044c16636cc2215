// Lets the owner or a window run background agents, and shows its person how they stand.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { backgroundCounts } from "../../../view/in-pi.ts";
import { notify } from "../api/notify.ts";
import type { Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import type { Parent } from "./launch.ts";
import { agentsCommand, followAgents, relayQuestions, runningAgents } from "./pool.ts";
import { warnBeforeQuit } from "./quit-warning.ts";
import { registerAgentTools, type MainSharing } from "./tools.ts";

export function registerAgents(
  pi: ExtensionAPI,
  core: Core,
  tools: Tools,
  ctx: ExtensionContext,
  parent: Parent,
  main: MainSharing,
): void {
  registerAgentTools(tools, core, parent, main);
  relayQuestions(core);
  if (ctx.mode !== "tui") return;
  showInFooter(pi, core, ctx);
  warnBeforeQuit(pi, core, ctx);
}

function showInFooter(pi: ExtensionAPI, core: Core, ctx: ExtensionContext): void {
  const show = () => {
    const all = runningAgents(core);
    const working = all.filter(({ state }) => state === "working").length;
    const counts = backgroundCounts(working, all.length - working);
    // The footer is in the order of its keys, so this follows the role.
    ctx.ui.setStatus("pictl.team", counts ? `· agents: ${counts}` : undefined);
  };
  show();
  followAgents(core, (agent) => {
    show();
    if (agent.state === "dialog" && runningAgents(core).includes(agent)) {
      notify(
        ctx,
        `The agent ${agent.id} needs your answer. Open it from ${agentsCommand(core)}.`,
        "warning",
      );
    }
  });
  pi.on("session_shutdown", () => followAgents(core, undefined));
}
