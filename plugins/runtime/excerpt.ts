// Takes as much of a conversation as fits in one line on the socket. It is pure.

import type { ChatMessage, Excerpt } from "./protocol.d.ts";

const MAX_TEXT_LENGTH = 1_000_000;
/** Claude Code lets a plugin send 4 MiB at once. */
const MAX_EXCERPT_BYTES = 3 * 1024 * 1024;

/** The last `count` messages. Without a count, it is the last answer alone. */
export function excerpt(all: ChatMessage[], count: number | undefined): Excerpt {
  const wanted =
    count === undefined
      ? all.filter(isAnswer).slice(-1)
      : all.slice(Math.max(0, all.length - count));
  const messages: ChatMessage[] = [];
  let bytes = 0;
  for (const whole of wanted.toReversed()) {
    const message = { ...whole, ...withinTextLimit(whole.text) };
    bytes += new TextEncoder().encode(JSON.stringify(message)).length;
    if (bytes > MAX_EXCERPT_BYTES && messages.length > 0) break;
    messages.unshift(message);
  }
  return { messages, truncated: messages.length < wanted.length };
}

/** An assistant message that calls tools is a step on the way, and no answer. */
export function isAnswer({ role, calls }: ChatMessage): boolean {
  return role === "assistant" && !calls?.length;
}

export function withinTextLimit(text: string): { text: string; truncated: boolean } {
  return { text: text.slice(0, MAX_TEXT_LENGTH), truncated: text.length > MAX_TEXT_LENGTH };
}
