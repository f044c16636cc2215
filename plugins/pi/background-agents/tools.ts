// The tools with which a model runs its background agents.

import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { swallow } from "../../runtime/error-log.ts";
import { textResult, type Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import { findAgent } from "./ids.ts";
import {
  launchFor,
  modelFor,
  originOf,
  settingsToContinue,
  type AgentSettings,
  type Parent,
} from "./launch.ts";
import { findHandoff, openAndFinished, type ListedAgent } from "./list.ts";
import { runningAgents, withinAgentLimit } from "./pool.ts";
import { withNewTask, type Workplace } from "./work.ts";

const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

/** What the tools need of the main conversation. */
export interface MainSharing {
  /** Asks the user if need be, and resolves to what an agent on `model` will lack. */
  leftOutFor(ctx: ExtensionContext, model: Model<Api>): Promise<string | undefined>;
}

const agentId = Type.String({ description: "The agent's id." });

export function registerAgentTools(
  tools: Tools,
  core: Core,
  parent: Parent,
  main: MainSharing,
): void {
  const { daemon } = core;
  const { profile } = parent;

  /** An agent has nobody to ask, so its parent does. */
  async function askForMain(ctx: ExtensionContext, settings: AgentSettings): Promise<string[]> {
    const model = modelFor(ctx, settings);
    const leftOut = model && (await main.leftOutFor(ctx, model).catch(swallow("profile")));
    return leftOut ? [`${leftOut}.`] : [];
  }

  tools.add({
    name: "spawn",
    label: "Spawn",
    description:
      "Starts a background agent on a task, and returns its id. It can read the profile's main conversation, " +
      "and no other. Its report, its question or its crash wakes you, so do not wait or poll for it. " +
      "Always give `branch` for work that edits files in a git repository: without it, agents share a " +
      "checkout, and commit each other's changes.",
    parameters: Type.Object({
      task: Type.String({ description: "All that it needs to know." }),
      branch: Type.Optional(
        Type.String({
          description:
            "A name such as fix-upload. The agent gets a new branch with its own worktree, set-up and ports. " +
            "That starts from the folder's last commit, without uncommitted changes. The user reviews and lands it.",
        }),
      ),
      cwd: Type.Optional(Type.String({ description: "Its folder; by default yours." })),
      ...modelParameters("yours"),
    }),
    execute: (_call, { task, branch, cwd, model, thinking }, signal, _onUpdate, ctx) =>
      withinAgentLimit(core, async (start) => {
        const settings = { cwd, model, thinking };
        const origin = await originOf(ctx, settings, { hasTask: Boolean(branch) });
        const remarks = await askForMain(ctx, settings);
        const startIn = async (place?: Workplace) => {
          const launch = await launchFor(core, ctx, parent, origin, { ...settings, place });
          signal?.throwIfAborted();
          const id = await start(launch, task);
          const where = place ? ` on the task ${place.name}, in ${place.folder}` : "";
          const started = `Started the background agent ${id}${where}.`;
          return textResult([started, ...(place?.notes ?? []), ...remarks].join("\n"));
        };
        return branch
          ? withNewTask(core, { cwd: origin.folder, branch, signal }, startIn)
          : startIn();
      }),
  });

  tools.add({
    name: "list_agents",
    label: "List agents",
    description:
      "Lists the profile's open windows and background agents with their state, and its latest finished agents.",
    parameters: Type.Object({}),
    async execute() {
      const all = await openAndFinished(core, profile);
      return textResult(
        all.map((one) => lineFor(core, one)).join("\n") ||
          "There are no windows or background agents.",
      );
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
      "It keeps its conversation, its folder and its branch, gets a new id, and reports again.",
    parameters: Type.Object({
      id: agentId,
      task: Type.String({ description: "What it is to do now." }),
      ...modelParameters("as before"),
    }),
    execute: (_call, { id, task, model, thinking }, signal, _onUpdate, ctx) =>
      withinAgentLimit(core, async (start) => {
        const handoff = await findHandoff(daemon, profile, id);
        if (!handoff?.agent) {
          const advice = `If it still runs, use ${tools.nameOf("tell")}.`;
          throw new Error(`No finished agent has the id ${id}. ${advice}`);
        }
        const before = await settingsToContinue(core, handoff);
        const changes = { model: model ?? before.model, thinking: thinking ?? before.thinking };
        const settings = { ...before, ...changes };
        const origin = await originOf(ctx, settings, { hasTask: Boolean(settings.place) });
        const remarks = await askForMain(ctx, settings);
        const launch = await launchFor(core, ctx, parent, origin, settings);
        signal?.throwIfAborted();
        const next = await start(launch, task);
        return textResult(
          [`Continued ${id} as the background agent ${next}.`, ...remarks].join("\n"),
        );
      }),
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

function lineFor(core: Core, { id, label, row }: ListedAgent): string {
  // A row's detail quotes its conversation, so it is given only for this Pi's own agents.
  const detail = findAgent(runningAgents(core), id) && row?.detail;
  return [label, row?.model, detail].filter(Boolean).join(" · ");
}
