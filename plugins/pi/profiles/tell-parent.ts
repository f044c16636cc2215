// The tool with which a window or an agent reaches whoever gave it its work.

import { setTimeout as delay } from "node:timers/promises";
import { Type } from "typebox";
import { isKind } from "../../runtime/errors.ts";
import { textResult, type Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import { hasQueuedSteer } from "../link/pending.ts";
import type { WindowRole } from "./role.ts";
import { tell } from "./tell.ts";

const POLL_INTERVAL_MS = 250;
/** A question mark that ends a sentence, and so is not part of a URL. */
const QUESTION = /\?(?![\w=&])|[？؟]/;

/** What the tool needs of its member. */
interface Asker {
  inbox: { readonly wouldWake: boolean };
  showRole(): void;
}

const message = Type.String({ description: "The whole message." });

export function registerTellParent(tools: Tools, core: Core, asker: Asker, role: WindowRole): void {
  if (role.kind === "window") {
    tools.add({
      name: "tell_parent",
      label: "Tell main",
      description: "Sends a message to the profile's main agent, and wakes it.",
      parameters: Type.Object({ message }),
      execute: async (_call, { message }) => textResult(await tellParent(core, role, message)),
    });
    return;
  }
  tools.add({
    name: "tell_parent",
    label: "Tell parent",
    description:
      "Sends a message to the agent that started you, and wakes it. This is the only way to ask it something.",
    parameters: Type.Object({
      message,
      wait: Type.Optional(
        Type.Boolean({ description: "Wait for the reply. By default, a question does." }),
      ),
    }),
    async execute(_call, { message, wait = QUESTION.test(message) }, signal, _onUpdate, ctx) {
      if (!wait) return textResult(await tellParent(core, role, message));
      const hasMessage = () =>
        asker.inbox.wouldWake || hasQueuedSteer(core) || ctx.hasPendingMessages();
      // It would be taken for the reply.
      if (hasMessage()) return textResult("Not sent: first read the message that follows.");
      const request = `(I do nothing until you reply. Send your reply to the id ${role.window.id}.)`;
      await tellParent(core, role, `${message}\n\n${request}`);
      await waitForReply(asker, role, hasMessage, signal);
      return textResult("Sent. The next message has come for you, and follows.");
    },
  });
}

export async function tellParent(core: Core, role: WindowRole, text: string): Promise<string> {
  const { profile, window } = role;
  return tell(core, { profile, to: window.parent, text }).catch((error: unknown) => {
    // The owner stands in for a window that has ended.
    if (window.parent && isKind(error, "not_found")) return tell(core, { profile, text });
    throw error;
  });
}

/** Rejects if the agent is interrupted. */
async function waitForReply(
  asker: Asker,
  role: WindowRole,
  hasMessage: () => boolean,
  signal: AbortSignal | undefined,
): Promise<void> {
  role.awaitsReply = true;
  asker.showRole();
  try {
    while (!hasMessage()) await delay(POLL_INTERVAL_MS, undefined, { signal });
  } finally {
    role.awaitsReply = undefined;
    asker.showRole();
  }
}
