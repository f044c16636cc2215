// Pi's interface lets an extension start another's command, but not hear of its end or its failure.

import { AsyncLocalStorage } from "node:async_hooks";
import type { AgentSession, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { agentSessionOf, runnerOf } from "./agent-sessions.ts";
import { replace } from "./misfits.ts";

/** The messages that the present command has sent. Each settles when the run that it starts has ended. */
const sentByCommand = new AsyncLocalStorage<Promise<void>[]>();
const followed = new WeakSet<AgentSession>();

/** Runs an extension's command, and waits for it and for the runs that it starts. */
export async function runExtensionCommand(
  ctx: ExtensionContext,
  name: string,
  args: string,
): Promise<void> {
  const [session, runner] = [agentSessionOf(ctx), runnerOf(ctx)];
  if (!session || !runner) throw new Error("this release of Pi does not let pictl run it");
  followMessages(session);
  let failure: string | undefined;
  const stopListening = runner.onError(({ extensionPath, error }) => {
    if (extensionPath === `command:${name}`) failure = error;
  });
  const messages: Promise<void>[] = [];
  const run = () => session.prompt(`/${name} ${args}`.trim(), { source: "extension" });
  await sentByCommand.run(messages, run).finally(stopListening);
  if (failure !== undefined) throw new Error(failure);
  for (const message of messages) await message;
}

function followMessages(session: AgentSession): void {
  if (followed.has(session)) return;
  followed.add(session);
  const following =
    <Args extends unknown[]>(send: (...args: Args) => Promise<void>) =>
    (...args: Args) => {
      const sending = send(...args);
      sentByCommand.getStore()?.push(sending);
      return sending;
    };
  replace("AgentSession", session, {
    sendUserMessage: following(session.sendUserMessage.bind(session)),
    sendCustomMessage: following(session.sendCustomMessage.bind(session)),
  });
}
