// Which slash commands Pi runs from outside. It would give any other to the model, as text.

import { access, constants } from "node:fs/promises";
import type { ExtensionAPI, SlashCommandInfo } from "@earendil-works/pi-coding-agent";
import { RpcError } from "../../runtime/errors.ts";

/** Pi does not export these. They only choose the words of a refusal. */
const BUILT_IN =
  "bug changelog clone compact copy export fork hotkeys import login logout model name new quit " +
  "reload resume scoped-models session settings share thinking tree trust";

/** Refuses a command that Pi would not run. */
export async function findCommand(pi: ExtensionAPI, name: string): Promise<SlashCommandInfo> {
  const command = pi.getCommands().find((known) => known.name === name);
  if (!command) {
    const cause = BUILT_IN.split(" ").includes(name)
      ? `Pi runs /${name} only from its own editor; type it in its pane`
      : `that Pi has no command, template or skill called /${name}`;
    throw new RpcError("refused", cause);
  }
  if (command.source === "skill") {
    const { path } = command.sourceInfo;
    await access(path, constants.R_OK).catch(() => {
      throw new RpcError("refused", `that Pi cannot read the skill's file, ${path}`);
    });
  }
  return command;
}
