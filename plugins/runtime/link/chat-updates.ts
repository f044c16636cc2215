// What a viewer has yet to see. All that is known of a viewer is in its cursor, so there may be any
// number, and one that is slow or gone costs nothing. It is pure.

import type { Activity, ChatMessage, ChatUpdate, Draft } from "../protocol.d.ts";
import { fingerprint } from "../restore/comparison.ts";
import { parseJson } from "../text/json.ts";
import { thatFit } from "./excerpt.ts";

/** A step of a conversation. Not every one is shown. */
export interface Entry {
  id: string;
  message: ChatMessage | undefined;
}

/** A conversation as it is now. */
export interface Chat {
  session: string;
  /** What follows an entry, or with null all. Returns nothing if the conversation no longer has that entry. */
  entriesAfter(id: string | null): Iterable<Entry> | undefined;
  draft: Draft;
  activity: Activity;
}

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

/** What has happened since the cursor `after`. Returns null if nothing has. */
export function updateSince(after: string | null | undefined, chat: Chat): ChatUpdate | null {
  const { session } = chat;
  const given = parseJson(after ?? "") as Cursor | undefined;
  const following = given?.session === session ? chat.entriesAfter(given.entry) : undefined;
  const start = { session, entry: null, thinking: 0, text: 0, activity: "" };
  const cursor: Cursor = given && following ? given : start;
  const unseen = following ?? chat.entriesAfter(null) ?? [];

  const { fitting, isAll } = thatFit(unseen);
  const messages = fitting.flatMap(({ message }) => message ?? []);
  cursor.entry = fitting.at(-1)?.id ?? cursor.entry;
  if (messages.some(({ role }) => role === "assistant")) {
    // The draft has become that message.
    cursor.thinking = 0;
    cursor.text = 0;
  }

  const live = isAll ? advance(cursor, chat) : {};
  const update = { reset: !following, messages, ...live, cursor: JSON.stringify(cursor) };
  return update.cursor === after ? null : update;
}

/** Moves the cursor past the draft and the activity, and returns what is new in them. */
function advance(cursor: Cursor, { draft, activity }: Chat): Partial<ChatUpdate> {
  const thinking = draft.thinking.slice(cursor.thinking);
  const text = draft.text.slice(cursor.text);
  cursor.thinking += thinking.length;
  cursor.text += text.length;

  const before = cursor.activity;
  const written = JSON.stringify(activity);
  cursor.activity = `${written.length} ${fingerprint(written)}`;
  return {
    draft: thinking || text ? { thinking, text } : undefined,
    activity: cursor.activity === before ? undefined : activity,
  };
}
