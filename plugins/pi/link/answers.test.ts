import assert from "node:assert/strict";
import { test } from "node:test";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isSharedAnswer } from "./answers.ts";

const ENTRIES: Record<string, object> = {
  prompt: { type: "message", message: { role: "user" } },
  call: { type: "message", message: { role: "assistant", stopReason: "toolUse" } },
  answer: { type: "message", message: { role: "assistant", stopReason: "stop" } },
  mail: { type: "custom_message", display: true },
  hidden: { type: "custom_message", display: false },
};

const branch = (words: string) => words.split(" ").map((word) => ENTRIES[word] as SessionEntry);

test("an answer is shared with a steer, or with mail that the model was given on its own", () => {
  for (const words of [
    "prompt call prompt answer",
    "prompt call mail answer",
    "mail call prompt answer",
    "prompt call prompt answer mail",
  ]) {
    assert.equal(isSharedAnswer(branch(words)), true, words);
  }
});

test("earlier answers, and notes that come with the prompt or after the answer, share nothing", () => {
  for (const words of [
    "prompt answer prompt call answer",
    "mail prompt mail call answer",
    "prompt call hidden answer",
    "prompt answer mail",
  ]) {
    assert.equal(isSharedAnswer(branch(words)), false, words);
  }
});
