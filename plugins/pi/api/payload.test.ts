import assert from "node:assert/strict";
import { test } from "node:test";
import { carriedBy, changedIn, newUserTextsIn, VIEW_START } from "./payload.ts";

const args = { command: "ls" };
const block = (text: string) => [{ type: "text", text }];

/** One conversation, as each kind of provider takes it. */
const PAYLOADS = {
  completions: {
    messages: [
      { role: "system", content: "rules" },
      { role: "user", content: "old" },
      { role: "assistant", tool_calls: [{ function: { arguments: JSON.stringify(args) } }] },
      { role: "tool", content: "one\ntwo" },
      { role: "user", content: block("new") },
    ],
  },
  anthropic: {
    system: block("rules"),
    messages: [
      { role: "user", content: "old" },
      { role: "assistant", content: [{ type: "tool_use", input: args }] },
      { role: "user", content: [{ type: "tool_result", content: "one\ntwo" }, ...block("new")] },
    ],
  },
  responses: {
    input: [
      { role: "user", content: [{ type: "input_text", text: "old" }] },
      { role: "assistant", content: [{ type: "output_text", text: "I will look." }] },
      { type: "function_call", arguments: JSON.stringify(args) },
      { type: "function_call_output", output: "one\ntwo" },
      { role: "user", content: [{ type: "input_text", text: "new" }] },
    ],
  },
  google: {
    contents: [
      { role: "user", parts: [{ text: "old" }] },
      { role: "model", parts: [{ functionCall: { args } }] },
      { role: "user", parts: [{ functionResponse: { response: { output: "one\ntwo" } } }] },
      { role: "user", parts: [{ text: "new" }, { image: new Uint8Array(8) }] },
    ],
  },
  interactions: {
    input: [
      { type: "user_input", content: block("old") },
      { type: "model_output", content: block("I will look.") },
      { type: "function_call", arguments: args },
      { type: "function_result", result: block("one\ntwo") },
      { type: "user_input", content: block("new") },
    ],
  },
};

for (const [format, payload] of Object.entries(PAYLOADS)) {
  test(`a payload is read in the format of ${format}`, () => {
    assert.deepEqual(newUserTextsIn(payload), ["new"]);
    const carries = carriedBy(payload);
    for (const text of ["old", "one\ntwo\n", JSON.stringify(args)]) assert.ok(carries(text), text);
    for (const text of ["ol", "one\nsecret\ntwo", '{"command":"rm"}']) assert.ok(!carries(text));
  });
}

test("a changed text is found by its words, and one that was dropped or replaced whole is not", () => {
  const saved = [
    "the key is hunter2, as ever",
    "密码是 hunter2 不要说",
    "hunter2",
    "a dropped message",
    "kept",
  ];
  const sent = ["the key is [hidden], as ever", "密码是 [hidden] 不要说", "[hidden]", "kept"];
  const payload = { messages: sent.map((content) => ({ role: "user", content })) };
  assert.deepEqual([...changedIn(payload, saved.slice(0, -1), saved).values()], sent.slice(0, 2));
});

test("a view of the main conversation is no prompt", () => {
  const messages = [`${VIEW_START}\nold`, "new"].map((content) => ({ role: "user", content }));
  assert.deepEqual(newUserTextsIn({ messages }), ["new"]);
});
