// Only a command may switch sessions. An event handler that has to sends one of our commands, and
// has it run an errand in place of its usual work.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

type Errand = (ctx: ExtensionCommandContext) => Promise<unknown>;

const waiting = new Map<string, Errand>();

/**
 * Resolves when the errand is done. Awaited in `resources_discover`, that keeps Pi's opening
 * prompts back until there is a session fit for them.
 */
export function runErrand(pi: ExtensionAPI, command: string, errand: Errand): Promise<unknown> {
  const ticket = crypto.randomUUID();
  return new Promise((resolve, reject) => {
    waiting.set(ticket, (ctx) => errand(ctx).then(resolve, reject));
    const isOurs = pi.getCommands().some(({ name }) => name === command);
    if (isOurs) pi.sendUserMessage(`/${command} ${ticket}`, { expandPromptTemplates: true });
    else reject(new Error(`another extension has taken /${command}`));
  });
}

/** For that command's handler: the errand that its argument stands for, if any. */
export function takeErrand(argument: string): Errand | undefined {
  const errand = waiting.get(argument);
  waiting.delete(argument);
  return errand;
}
