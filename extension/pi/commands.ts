// Slash commands.
//
// Pi lets only a command switch sessions. An event handler that has to switch therefore defers the
// work: it sends one of our commands with a random ticket, and that command runs the work instead.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { notify, type NoticeLevel } from "./notify.ts";

/** Work that needs a command's context. */
type DeferredCommand = (ctx: ExtensionCommandContext) => Promise<unknown>;

/** A capability's commands. */
interface Commands<Name extends string> {
  descriptions: Record<Name, string>;
  /** A rejection is shown to the user, at `failureLevel`. */
  run(name: Name, text: string, ctx: ExtensionCommandContext): Promise<void>;
  failureLevel: NoticeLevel;
}

const deferredByTicket = new Map<string, DeferredCommand>();

export function registerCommands<Name extends string>(
  pi: ExtensionAPI,
  commands: Commands<Name>,
): void {
  for (const [name, description] of Object.entries<string>(commands.descriptions)) {
    pi.registerCommand(name, {
      description,
      async handler(text, ctx) {
        const deferred = deferredByTicket.get(text);
        if (deferred) {
          deferredByTicket.delete(text);
          await deferred(ctx);
          return;
        }
        try {
          await commands.run(name as Name, text.trim(), ctx);
        } catch (error) {
          notify(ctx, `/${name}: ${messageOf(error)}`, commands.failureLevel);
        }
      },
    });
  }
}

/**
 * Runs `work` inside `command`, which must come from `registerCommands`. Await this in
 * `resources_discover`, and Pi holds its opening prompts back until the session has changed.
 */
export function runAsCommand(
  pi: ExtensionAPI,
  command: string,
  work: DeferredCommand,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    // Pi renames a command that two extensions register.
    const isOurs = pi.getCommands().some(({ name }) => name === command);
    if (!isOurs) throw new Error(`another extension has taken /${command}`);
    const ticket = crypto.randomUUID();
    deferredByTicket.set(ticket, (ctx) => work(ctx).then(resolve, reject));
    pi.sendUserMessage(`/${command} ${ticket}`, { expandPromptTemplates: true });
  });
}
