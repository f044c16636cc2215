// Lets the owner or a window run background agents, and shows its person how they stand.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { notify } from "../api/notify.ts";
import type { Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import type { Parent } from "./launch.ts";
import { agentsCommand, followAgents, relayQuestions, runningAgents } from "./pool.ts";
import { warnBeforeQuit } from "./quit-warning.ts";
import { countStates } from "./state.ts";
import { registerAgentTools } from "./tools.ts";

export function registerAgents(
  pi: ExtensionAPI,
  core: Core,
  tools: Tools,
  ctx: ExtensionContext,
  parent: Parent,
): void {
  registerAgentTools(tools, core, parent);
  relayQuestions(core);
  if (ctx.mode !== "tui") return;
  showInFooter(pi, core, ctx);
  warnBeforeQuit(pi, core, ctx);
}

function showInFooter(pi: ExtensionAPI, core: Core, ctx: ExtensionContext): void {
  const show = () => {
    const counts = countStates(runningAgents(core).map(({ state }) => state));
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
