// Takes as much of a conversation as fits in one line on the socket. It is pure.

import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { chatMessagesIn, lastAnswerIn } from "../pi/messages.ts";
import type { ChatMessage, Excerpt } from "../../runtime/protocol.d.ts";

const MAX_BATCH_BYTES = 4 * 1024 * 1024;

/** The last `count` messages. Without a count, it is the last answer alone. */
export function excerpt(branch: SessionEntry[], count?: number): Excerpt {
  const wanted = wantedMessages(branch, count);
  const fitting = countThatFit(wanted.toReversed());
  return { messages: wanted.slice(wanted.length - fitting), truncated: fitting < wanted.length };
}

/** How many of `items`, from the first, go into one line. The first always does. */
export function countThatFit(items: unknown[]): number {
  let bytes = 0;
  for (const [index, item] of items.entries()) {
    bytes += Buffer.byteLength(JSON.stringify(item ?? null));
    if (bytes > MAX_BATCH_BYTES) return Math.max(1, index);
  }
  return items.length;
}

function wantedMessages(branch: SessionEntry[], count: number | undefined): ChatMessage[] {
  if (count === undefined) {
    const answer = lastAnswerIn(branch);
    return answer ? [answer] : [];
  }
  const all = chatMessagesIn(branch);
  return all.slice(Math.max(0, all.length - count));
}
