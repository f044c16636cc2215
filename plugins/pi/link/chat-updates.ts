// Pi's conversation, for those who are attached.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { updateSince } from "../../runtime/link/chat-updates.ts";
import type { Activity, ChatUpdate, Draft } from "../../runtime/protocol.d.ts";
import { entryToChatMessage, textOf, thinkingOf } from "../api/messages.ts";

const TOOL_TAIL_LENGTH = 4000;

export class ChatUpdates {
  #draft: Draft = { thinking: "", text: "" };
  readonly #partialResults: Map<string, unknown>;

  constructor(pi: ExtensionAPI, partialResults: Map<string, unknown>, onChange: () => void) {
    this.#partialResults = partialResults;
    pi.on("message_update", ({ message }) => {
      if (message.role !== "assistant") return;
      this.#draft = { thinking: thinkingOf(message.content), text: textOf(message.content) };
      onChange();
    });
    pi.on("message_end", () => {
      this.#draft = { thinking: "", text: "" };
      onChange();
    });
    pi.on("tool_execution_update", onChange);
  }

  /** What has happened since the cursor `after`. Returns null if nothing has. */
  since(
    after: string | null | undefined,
    { sessionManager }: ExtensionContext,
    current: Omit<Activity, "tools">,
  ): ChatUpdate | null {
    const tools = [...this.#partialResults].map(([call, result]) => {
      const { content = "" } = (result ?? {}) as { content?: string };
      return { call, output: textOf(content).slice(-TOOL_TAIL_LENGTH) };
    });
    return updateSince(after, {
      session: sessionManager.getSessionId(),
      draft: this.#draft,
      activity: { ...current, tools },
      entriesAfter(seen) {
        // Reading the branch takes a pass over the session, which a viewer that is up to date is spared.
        if (seen === sessionManager.getLeafId()) return [];
        const branch = sessionManager.getBranch();
        const at = branch.findIndex(({ id }) => id === seen);
        if (at < 0 && seen !== null) return undefined;
        return branch
          .slice(at + 1)
          .map((entry) => ({ id: entry.id, message: entryToChatMessage(entry) }));
      },
    });
  }
}
