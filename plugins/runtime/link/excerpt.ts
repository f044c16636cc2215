// Takes as much of a conversation as fits in one line on the socket. It is pure.

import type { ChatMessage, Excerpt } from "../protocol.d.ts";
import { byteLength } from "../text/shorten.ts";

const MAX_TEXT_LENGTH = 1_000_000;
const MAX_BATCH_BYTES = 4 * 1024 * 1024;

/** The last `count` messages. Without a count, the last answer alone. */
export function excerpt(all: ChatMessage[], count: number | undefined): Excerpt {
  const last = count === undefined ? all.filter(isAnswer).slice(-1) : all;
  const wanted = last.slice(Math.max(0, last.length - (count ?? 1))).map((message) => {
    const { text, truncated } = withinTextLimit(message.text);
    return { ...message, text, truncated: truncated || message.truncated === true };
  });
  const { fitting, isAll } = thatFit(wanted.toReversed());
  return { messages: fitting.reverse(), truncated: !isAll };
}

/** The first `items` that go into one line, of which there is at least one. No further item is asked for. */
export function thatFit<T>(items: Iterable<T>): { fitting: T[]; isAll: boolean } {
  const fitting: T[] = [];
  let bytes = 0;
  for (const item of items) {
    bytes += byteLength(JSON.stringify(item));
    if (bytes > MAX_BATCH_BYTES && fitting.length > 0) return { fitting, isAll: false };
    fitting.push(item);
  }
  return { fitting, isAll: true };
}

/** An assistant message that calls tools is a step on the way, and no answer. */
export function isAnswer({ role, calls }: ChatMessage): boolean {
  return role === "assistant" && !calls?.length;
}

/** Whether a prompt or a tool call has come since the last answer. */
export function hasGoneOnSinceAnswer(all: ChatMessage[]): boolean {
  const latest = all.findLast(({ role }) => role !== "note");
  return latest !== undefined && !isAnswer(latest);
}

export function withinTextLimit(text: string): { text: string; truncated: boolean } {
  return { text: text.slice(0, MAX_TEXT_LENGTH), truncated: text.length > MAX_TEXT_LENGTH };
}
