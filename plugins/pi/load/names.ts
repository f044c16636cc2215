// The names that pictl shares with other extensions. It chooses last, and takes none of theirs.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Commands } from "../api/commands.ts";
import { Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import { isLoaded } from "../private/quirks.ts";

/** Capabilities add their commands and tools here, never to Pi itself. */
export interface Names {
  commands: Commands;
  tools: Tools;
}

/** The record lists what had to be renamed, for `pictl doctor`. */
export function registerNames(pi: ExtensionAPI, core: Core): Names {
  const { reporter } = core;
  const freeCommands = core.keep("commands", () => new Set<string>());
  const commands = new Commands(pi, freeCommands);
  const tools = new Tools(pi);

  const report = (usual: string, actual: string) =>
    reporter.update({ renamed: { ...reporter.record.renamed, [usual]: actual } });
  reporter.update({ renamed: undefined });
  commands.onRenamed = report;
  tools.onRenamed = report;

  // Many extensions register theirs at `session_start`, and this event follows all of those.
  pi.on("resources_discover", () => {
    commands.chooseNames();
    tools.chooseNames();
    // Pi has no event for a command or a template that is added later.
    reporter.onHeartbeat(() => {
      if (isLoaded(pi)) commands.chooseNames();
    });
  });
  // Mail can start a turn while a slow extension still holds up the start.
  pi.on("before_agent_start", () => tools.chooseNames());
  return { commands, tools };
}
