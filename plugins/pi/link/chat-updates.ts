// What a viewer has yet to see. All that is known of a viewer is in its cursor, so there may be any
// number, and one that is slow or gone costs nothing.

import { createHash } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { countThatFit } from "../../runtime/link/excerpt.ts";
import type { Activity, ChatUpdate, Draft } from "../../runtime/protocol.d.ts";
import { parseJson } from "../../runtime/text/json.ts";
import { entryToChatMessage, textOf, thinkingOf } from "../api/messages.ts";

const TOOL_TAIL_LENGTH = 4000;

interface Cursor {
  session: string;
  /** The last entry that was sent. */
  entry: string | null;
  /** How many characters of the draft were sent. */
  thinking: number;
  text: number;
  /** A digest of the last activity that was sent. */
  activity: string;
}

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
    const session = sessionManager.getSessionId();
    const given = parseJson(after ?? "") as Cursor | undefined;
    const seen = given?.session === session ? given : undefined;
    // Reading the branch takes a pass over the session, which a viewer that is up to date is spared.
    const isUpToDate = seen?.entry === sessionManager.getLeafId();
    const branch = isUpToDate ? [] : sessionManager.getBranch();
    const seenIndex = branch.findIndex(({ id }) => id === seen?.entry);
    const isOnBranch = isUpToDate || seen?.entry === null || seenIndex >= 0;
    const cursor = seen && isOnBranch ? seen : startOf(session);
    const reset = cursor !== seen;

    const unseen = branch.slice(seenIndex + 1);
    const converted = unseen.map(entryToChatMessage);
    const count = countThatFit(converted);
    const messages = converted.slice(0, count).flatMap((message) => message ?? []);
    cursor.entry = unseen[count - 1]?.id ?? cursor.entry;
    if (messages.some(({ role }) => role === "assistant")) {
      // The draft has become that message.
      cursor.thinking = 0;
      cursor.text = 0;
    }

    const live = count === unseen.length ? this.#advance(cursor, current) : {};
    const update = { reset, messages, ...live, cursor: JSON.stringify(cursor) };
    return update.cursor === after ? null : update;
  }

  /** Moves the cursor past the draft and the activity, and returns what is new in them. */
  #advance(cursor: Cursor, current: Omit<Activity, "tools">): Partial<ChatUpdate> {
    const thinking = this.#draft.thinking.slice(cursor.thinking);
    const text = this.#draft.text.slice(cursor.text);
    cursor.thinking += thinking.length;
    cursor.text += text.length;

    const tools = [...this.#partialResults].map(([call, result]) => {
      const { content = "" } = (result ?? {}) as { content?: string };
      return { call, output: textOf(content).slice(-TOOL_TAIL_LENGTH) };
    });
    const activity = { ...current, tools };
    const before = cursor.activity;
    cursor.activity = createHash("sha256").update(JSON.stringify(activity)).digest("base64");
    return {
      draft: thinking || text ? { thinking, text } : undefined,
      activity: cursor.activity === before ? undefined : activity,
    };
  }
}

function startOf(session: string): Cursor {
  return { session, entry: null, thinking: 0, text: 0, activity: "" };
}
