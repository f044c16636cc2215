// The owner's side of background agents: each is a `pi --mode rpc` child, and a window of the profile.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Core } from "../core.ts";
import { RpcError } from "../errors.ts";
import { realPath } from "../paths.ts";
import { PATIENTLY } from "../profiles/opening.ts";
import { result } from "../profiles/tools.ts";
import { lastingOptions, without } from "../pi/command-line.ts";
import { Child } from "./agent-process.ts";

const NOT_INHERITED = [
  "--approve",
  "-a",
  "--model",
  "--provider",
  "--thinking",
  "--session-dir",
  "--tui-mode",
];

class Team {
  readonly children = new Set<Child>();

  stopAll(): void {
    for (const child of this.children) child.stop();
  }
}

/** It outlives the owner's reloads and changes of session. */
export function teamOf(core: Core): Team {
  return core.keep("agents", () => new Team());
}

export function lead(pi: ExtensionAPI, core: Core, profile: string): void {
  const { children } = teamOf(core);
  core.daemon.onRequest(
    "link.question",
    async ({ pid }) => (await [...children].find((child) => child.pid === pid)?.question()) ?? null,
  );
  core.daemon.onRequest("link.answer", ({ question, reply }) => {
    if ([...children].some((child) => child.answer(question, reply ?? undefined))) return {};
    throw new RpcError("not_found", "that question is no longer open");
  });

  pi.registerTool({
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
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
        throw new Error(`There is no folder ${folder}.`);
      const most =
        (await core.daemon.request("settings.get", {}, PATIENTLY)).profiles?.max_agents ?? 0;
      if (children.size >= most) {
        throw new Error(
          `${most} agents are active, which is the limit (profiles.max_agents). Wait for a report first.`,
        );
      }
      // With the profile, so that `pi -c` never takes one for the user's own.
      const sessions = join(core.home.state, "profiles", profile, "sessions");
      const options = [
        ...optionsFor(ctx, folder),
        "--session-dir",
        sessions,
        "--pictl-profile",
        profile,
        "--pictl-connect",
        "join",
      ];
      const child: Child = new Child(folder, options, () => children.delete(child));
      children.add(child);
      await child.begin(task);
      return result(`Started the background agent ${child.id}.`);
    },
  });
}

/** The owner's own limits and model. Its trust holds for its own folder only. */
function optionsFor(ctx: ExtensionContext, folder: string): string[] {
  const { model, thinkingLevel } = ctx;
  return [
    ...without(lastingOptions(process.argv.slice(2)), ...NOT_INHERITED),
    ...(folder === realPath(ctx.cwd) && ctx.isProjectTrusted() ? ["--approve"] : []),
    ...(model ? ["--model", `${model.provider}/${model.id}`] : []),
    ...(thinkingLevel ? ["--thinking", thinkingLevel] : []),
  ];
}
