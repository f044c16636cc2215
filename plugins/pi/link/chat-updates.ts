// Pi's conversation, for those who are attached.

import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { updateSince, type Entry } from "../../runtime/link/chat-updates.ts";
import type { Activity, ChatUpdate, Draft } from "../../runtime/protocol.d.ts";
import { entryToChatMessage, textOf, thinkingOf } from "../api/messages.ts";

const TOOL_TAIL_LENGTH = 4000;

export class ChatUpdates {
  #draft: Draft = { thinking: "", text: "" };
  /** Reading it takes a pass over the session, so it is kept until that has grown. */
  #branch: SessionEntry[] = [];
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
      entriesAfter: (seen) => this.#entriesAfter(seen, sessionManager),
    });
  }

  /** A long conversation goes in many parts, so only the entries that are taken are converted. */
  #entriesAfter(seen: string | null, session: ExtensionContext["sessionManager"]) {
    const leaf = session.getLeafId();
    if (seen === leaf) return [];
    if (this.#branch.at(-1)?.id !== leaf) this.#branch = session.getBranch();
    const at = this.#branch.findLastIndex(({ id }) => id === seen);
    return at < 0 && seen !== null ? undefined : converted(this.#branch.slice(at + 1));
  }
}

function* converted(entries: SessionEntry[]): Generator<Entry> {
  for (const entry of entries) yield { id: entry.id, message: entryToChatMessage(entry) };
}
