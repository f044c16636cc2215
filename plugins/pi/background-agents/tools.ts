// The tools with which a model runs its background agents.

import { Type } from "typebox";
import { textResult, type Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import { findAgent } from "./ids.ts";
import { launchFor, settingsToContinue, type Parent } from "./launch.ts";
import { activeAgents, findHandoff, finishedAgents, type ListedAgent } from "./list.ts";
import { runningAgents, startAgent } from "./pool.ts";

const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

const agentId = Type.String({ description: "The agent's id." });

export function registerAgentTools(tools: Tools, core: Core, parent: Parent): void {
  const { daemon } = core;
  const { profile } = parent;

  tools.add({
    name: "spawn",
    label: "Spawn",
    description:
      "Starts a background agent on a task, and returns its id at once. It sees none of this conversation. " +
      "Its report, its question or its crash wakes you, so do not wait or poll for it.",
    parameters: Type.Object({
      task: Type.String({ description: "All that it needs to know." }),
      cwd: Type.Optional(Type.String({ description: "Its folder; by default yours." })),
      ...modelParameters("yours"),
    }),
    async execute(_call, { task, cwd, model, thinking }, _signal, _onUpdate, ctx) {
      const prepareLaunch = () => launchFor(core, ctx, parent, { cwd, model, thinking });
      const id = await startAgent(core, prepareLaunch, task);
      return textResult(`Started the background agent ${id}.`);
    },
  });

  tools.add({
    name: "list_agents",
    label: "List agents",
    description:
      "Lists your background agents with their state, and the profile's latest finished ones.",
    parameters: Type.Object({}),
    async execute() {
      const active = await activeAgents(daemon, profile);
      const own = active.filter(({ id }) => findAgent(runningAgents(core), id));
      const all = [...own, ...(await finishedAgents(daemon, profile))];
      return textResult(all.map(lineFor).join("\n") || "There are no background agents.");
    },
  });

  tools.add({
    name: "stop_agent",
    label: "Stop agent",
    description: "Ends one of your background agents at once. It can be continued later.",
    parameters: Type.Object({ id: agentId }),
    async execute(_call, { id }) {
      const agent = findAgent(runningAgents(core), id);
      if (!agent) throw new Error(`None of your running agents has the id ${id}.`);
      agent.stop();
      await agent.exited;
      return textResult(`Stopped the agent ${agent.id}. A handoff of what it did will follow.`);
    },
  });

  tools.add({
    name: "continue_agent",
    label: "Continue agent",
    description:
      "Gives a further task to a background agent that has finished, crashed or been stopped. " +
      "It keeps its conversation and its folder, gets a new id, and reports again.",
    parameters: Type.Object({
      id: agentId,
      task: Type.String({ description: "What it is to do now." }),
      ...modelParameters("as before"),
    }),
    async execute(_call, { id, task, model, thinking }, _signal, _onUpdate, ctx) {
      const prepareLaunch = async () => {
        const handoff = await findHandoff(daemon, profile, id);
        if (!handoff?.agent) {
          const advice = `If it still runs, use ${tools.nameOf("tell")}.`;
          throw new Error(`No finished agent has the id ${id}. ${advice}`);
        }
        const before = await settingsToContinue(core, handoff);
        const changes = { model: model ?? before.model, thinking: thinking ?? before.thinking };
        return launchFor(core, ctx, parent, { ...before, ...changes });
      };
      const next = await startAgent(core, prepareLaunch, task);
      return textResult(`Continued ${id} as the background agent ${next}.`);
    },
  });
}

function modelParameters(byDefault: string) {
  const model = `Its model, as provider/id; by default ${byDefault}.`;
  const thinking = `Its thinking level; by default ${byDefault}.`;
  return {
    model: Type.Optional(Type.String({ description: model })),
    thinking: Type.Optional(Type.String({ enum: THINKING_LEVELS, description: thinking })),
  };
}

function lineFor({ label, row }: ListedAgent): string {
  return [label, row?.model, row?.detail].filter(Boolean).join(" · ");
}
