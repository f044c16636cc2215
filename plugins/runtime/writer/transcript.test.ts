import assert from "node:assert/strict";
import { test } from "node:test";
import type { ChatMessage } from "../protocol.d.ts";
import { Transcript } from "./transcript.ts";

const user = (text: string): ChatMessage => ({ role: "user", at: 0, text });
const result = (call: string, text = "out"): ChatMessage => ({ role: "tool", at: 0, text, call });

function reply(text: string, ...ids: string[]): ChatMessage {
  const calls = ids.map((id) => ({ id, name: "bash", arguments: {} }));
  return { role: "assistant", at: 0, text, calls };
}

function after(...readings: ChatMessage[][]) {
  const transcript = new Transcript();
  const { name } = transcript;
  for (const latest of readings) transcript.follow("s", latest);
  const words = (transcript.entriesAfter(null) ?? []).map(({ message }) =>
    [message?.text, ...(message?.calls ?? []).map(({ id }) => id)].join("+"),
  );
  return { transcript, words: words.join(" "), hasStartedOver: transcript.name !== name };
}

test("messages that are alike are each passed on once, while the oldest drop out", () => {
  const [go, ok] = [user("go"), reply("ok")];
  const { words, hasStartedOver } = after(
    [user("a"), go, ok],
    [go, ok, go],
    [ok, go, ok],
    [ok, go, ok],
  );
  assert.deepEqual([words, hasStartedOver], ["a go ok go ok", false]);
});

test("a message that gains a call, and results that come late or shrink, repeat nothing", () => {
  const { words, hasStartedOver } = after(
    [reply("so", "1")],
    [reply("so", "1", "2"), result("2", "two")],
    [reply("so", "1", "2"), result("1", "one"), result("2", "[cleared]")],
  );
  assert.deepEqual([words, hasStartedOver], ["so+1 +2 two one", false]);
});

test("an undo or another session starts over, and the first session does not", () => {
  const undone = after([user("a"), reply("b")], [user("a")]);
  assert.deepEqual([undone.words, undone.hasStartedOver], ["a", true]);
  const { transcript } = after([]);
  const names = ["first", "second"].map((session) => {
    const { name } = transcript;
    transcript.follow(session, [user("a")]);
    return transcript.name === name;
  });
  assert.deepEqual(names, [true, false]);
});

test("a draft only grows, and does not outlast its message", () => {
  const { transcript } = after([user("a")]);
  const drafts = (...texts: string[]) =>
    texts.map((text) => {
      transcript.write(text);
      return transcript.draft;
    });
  assert.deepEqual(drafts("He", "", "Other", "Hello"), ["He", "He", "He", "Hello"]);
  transcript.follow("s", [user("a"), reply("Hello.", "1"), result("1")]);
  assert.deepEqual(drafts("Hello", "Next"), ["", "Next"]);
});
