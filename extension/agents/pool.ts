// The owner's side of background agents: each is a `pi --mode rpc` child, and a window of the profile.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Core } from "../core.ts";
import { WAIT_FOR_DAEMON } from "../daemon/policies.ts";
import { RpcError } from "../errors.ts";
import { realPath } from "../paths.ts";
import { argumentsWithout, reusableOptions } from "../pi/command-line.ts";
import { textResult, type Tools } from "../pi/tools.ts";
import { AgentProcess } from "./agent-process.ts";

const NOT_INHERITED = [
  "--approve",
  "-a",
  "--model",
  "--provider",
  "--thinking",
  "--session-dir",
  "--tui-mode",
];

/** The agents that run. They outlive the owner's reloads and changes of session. */
function agentsOf(core: Core): Set<AgentProcess> {
  return core.keep("agents", () => ({ children: new Set<AgentProcess>() })).children;
}

export function stopAgent(core: Core, id: string): void {
  for (const agent of agentsOf(core)) {
    if (agent.id === id) agent.stop();
  }
}

export function stopAllAgents(core: Core): void {
  for (const agent of agentsOf(core)) agent.stop();
}

/** Gives the owner its `spawn` tool, and relays its agents' questions. */
export function registerAgentPool(tools: Tools, core: Core, profile: string): void {
  const agents = agentsOf(core);
  core.daemon.onRequest("link.question", async ({ pid }) => {
    const asker = [...agents].find((agent) => agent.pid === pid);
    return (await asker?.question()) ?? null;
  });
  core.daemon.onRequest("link.answer", ({ question, reply }) => {
    const isAnswered = [...agents].some((agent) => agent.answer(question, reply ?? undefined));
    if (!isAnswered) throw new RpcError("not_found", "that question is no longer open");
    return {};
  });

  tools.add({
    name: "spawn",
    label: "Spawn",
    description:
      "Starts a background agent on a task, and returns its id at once. It sees none of this conversation. " +
      "Its report reaches you by itself, so do not wait or poll for it.",
    parameters: Type.Object({
      task: Type.String({ description: "All that it needs to know." }),
      cwd: Type.Optional(Type.String({ description: "Its folder; by default yours." })),
    }),
    async execute(_call, { task, cwd = "." }, _signal, _onUpdate, ctx) {
      const folder = realPath(resolve(ctx.cwd, cwd));
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
        throw new Error(`There is no folder ${folder}.`);
      }
      const settings = await core.daemon.request("settings.get", {}, WAIT_FOR_DAEMON);
      const maxAgents = settings.profiles?.max_agents ?? 0;
      if (agents.size >= maxAgents) {
        throw new Error(
          `${maxAgents} agents are active, which is the limit (profiles.max_agents). Wait for a report first.`,
        );
      }
      const options = [...inheritedOptions(ctx, folder), ...profileOptions(core, profile)];
      const agent: AgentProcess = new AgentProcess(folder, options, () => agents.delete(agent));
      agents.add(agent);
      await agent.start(task);
      return textResult(`Started the background agent ${agent.id}.`);
    },
  });
}

function profileOptions({ home }: Core, profile: string): string[] {
  // Its session is kept with the profile, so that `pi -c` never takes it for the user's own.
  const sessions = join(home.state, "profiles", profile, "sessions");
  return ["--session-dir", sessions, "--pictl-profile", profile, "--pictl-connect", "join"];
}

/** The owner's own limits and model. Its trust holds for its own folder only. */
function inheritedOptions(ctx: ExtensionContext, folder: string): string[] {
  const { model, thinkingLevel } = ctx;
  return [
    ...argumentsWithout(reusableOptions(), NOT_INHERITED),
    ...(folder === realPath(ctx.cwd) && ctx.isProjectTrusted() ? ["--approve"] : []),
    ...(model ? ["--model", `${model.provider}/${model.id}`] : []),
    ...(thinkingLevel ? ["--thinking", thinkingLevel] : []),
  ];
}
