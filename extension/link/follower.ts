// What a viewer has yet to see. All that is known of a viewer is in its cursor, so there may be any
// number, and one that is slow or gone costs nothing.

import { createHash } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Activity, ChatUpdate, Draft } from "../protocol.d.ts";
import { chatEntry, countThatFit, textOf, thinkingOf } from "../pi/messages.ts";

const TOOL_TAIL_LENGTH = 4000;

interface Cursor {
  session: string;
  /** The last entry that was sent. */
  entry: string | null;
  /** How much of the draft was. */
  thinking: number;
  text: number;
  /** A digest of the last activity that was. */
  activity: string;
}

export class Follower {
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

  /** Null if nothing is new. */
  since(
    after: string | null | undefined,
    { sessionManager }: ExtensionContext,
    going: Omit<Activity, "tools">,
  ): ChatUpdate | null {
    const session = sessionManager.getSessionId();
    const seen = readCursor(after);
    const isCurrent = seen?.session === session && seen.entry === sessionManager.getLeafId();
    const branch = isCurrent ? [] : sessionManager.getBranch();
    const place = branch.findIndex(({ id }) => id === seen?.entry);
    const reset = !isCurrent && (seen?.session !== session || (seen.entry !== null && place < 0));
    const cursor: Cursor =
      seen && !reset ? seen : { session, entry: null, thinking: 0, text: 0, activity: "" };

    const unseen = branch.slice(reset ? 0 : place + 1);
    const converted = unseen.map(chatEntry);
    const count = countThatFit(converted);
    const messages = converted.slice(0, count).flatMap((message) => message ?? []);
    cursor.entry = unseen[count - 1]?.id ?? cursor.entry;
    if (messages.some(({ role }) => role === "assistant")) cursor.thinking = cursor.text = 0;

    const live = count === unseen.length ? this.#advance(cursor, going) : {};
    const update = { reset, messages, ...live, cursor: JSON.stringify(cursor) };
    return update.cursor === after ? null : update;
  }

  #advance(cursor: Cursor, going: Omit<Activity, "tools">): Partial<ChatUpdate> {
    const thinking = this.#draft.thinking.slice(cursor.thinking);
    const text = this.#draft.text.slice(cursor.text);
    cursor.thinking += thinking.length;
    cursor.text += text.length;

    const tools = [...this.#partialResults].map(([call, result]) => {
      const { content = "" } = (result ?? {}) as { content?: string };
      return { call, output: textOf(content).slice(-TOOL_TAIL_LENGTH) };
    });
    const activity = { ...going, tools };
    const before = cursor.activity;
    cursor.activity = createHash("sha256").update(JSON.stringify(activity)).digest("base64");
    return {
      draft: thinking || text ? { thinking, text } : undefined,
      activity: cursor.activity === before ? undefined : activity,
    };
  }
}

function readCursor(text: string | null | undefined): Cursor | undefined {
  try {
    return (JSON.parse(text ?? "") as Cursor | null) ?? undefined;
  } catch {
    return undefined;
  }
}
