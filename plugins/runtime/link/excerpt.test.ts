import assert from "node:assert/strict";
import { test } from "node:test";
import type { ChatMessage, Excerpt } from "../protocol.d.ts";
import { excerpt, hasGoneOnSinceAnswer } from "./excerpt.ts";

const MESSAGES: Record<string, object> = {
  prompt: { role: "user" },
  call: { role: "assistant", calls: [{}] },
  answer: { role: "assistant" },
  mail: { role: "note" },
};

const chat = (words: string, text = "") =>
  words.split(" ").map((word, at) => ({ ...MESSAGES[word], at, text }) as ChatMessage);

test("a later prompt or tool call makes an answer an old one, and a note does not", () => {
  const all = ["prompt answer prompt", "prompt answer mail call", "prompt answer mail"];
  assert.deepEqual(
    all.map((words) => hasGoneOnSinceAnswer(chat(words))),
    [true, true, false],
  );
});

test("an excerpt is the last answer, or the latest messages that fit in 4 MiB", () => {
  const places = ({ messages, truncated }: Excerpt) => [messages.map(({ at }) => at), truncated];
  assert.deepEqual(places(excerpt(chat("answer prompt answer call"), undefined)), [[2], false]);
  const long = excerpt(chat("prompt answer prompt answer prompt", "x".repeat(1_000_001)), 9);
  assert.deepEqual(places(long), [[1, 2, 3, 4], true]);
  assert.deepEqual([long.messages[0]?.text.length, long.messages[0]?.truncated], [1_000_000, true]);
});
