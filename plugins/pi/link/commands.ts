// Which slash commands Pi runs from outside. It would give any other to the model, as text.

import type { ExtensionAPI, SlashCommandInfo } from "@earendil-works/pi-coding-agent";
import { RpcError } from "../../runtime/errors.ts";
import { sizeOf } from "../user-files/index.ts";

/** Pi does not export these. They only decide what is refused, and in which words. */
const BUILT_IN =
  "bug changelog clone compact copy export fork hotkeys import login logout model name new quit " +
  "reload resume scoped-models session settings share thinking tree trust";

/** Whether Pi itself or an extension has the name. A skill, a template and any other text go to the model. */
export function isCommandOfPi(pi: ExtensionAPI, name: string): boolean {
  const command = pi.getCommands().find((known) => known.name === name);
  return command ? command.source === "extension" : BUILT_IN.split(" ").includes(name);
}

/** Refuses a command that Pi would not run. */
export async function findCommand(pi: ExtensionAPI, name: string): Promise<SlashCommandInfo> {
  const command = pi.getCommands().find((known) => known.name === name);
  if (!command) {
    const cause = BUILT_IN.split(" ").includes(name)
      ? `Pi runs /${name} only from its own editor; type it in its pane`
      : `that Pi has no command, template or skill called /${name}`;
    throw new RpcError("refused", cause);
  }
  const { path } = command.sourceInfo;
  if (command.source === "skill" && (await sizeOf(path).catch(() => 0)) === 0) {
    throw new RpcError("refused", `that Pi cannot read the skill's file, ${path}`);
  }
  return command;
}
