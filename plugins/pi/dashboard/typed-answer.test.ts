import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Question } from "../../runtime/protocol.d.ts";
import { read, replyFor, spell } from "./typed-answer.ts";

const CASES = new URL("../../../tests/fixtures/typed-answers.json", import.meta.url);

test("what is typed means the same as in the client", () => {
  type Cases = { question: Question; replies: [string, string | null][] }[];
  for (const { question, replies } of JSON.parse(readFileSync(CASES, "utf8")) as Cases) {
    const given = replies.map(([typed]) => [typed, replyFor(question, typed) ?? null]);
    assert.deepEqual(given, replies);
    for (const at of question.options.keys()) {
      assert.deepEqual(read(question, spell(question, [at])).chosen, [at]);
    }
  }
});
