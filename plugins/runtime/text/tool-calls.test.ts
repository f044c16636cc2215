import assert from "node:assert/strict";
import { test } from "node:test";
import { describeCallInFull } from "./tool-calls.ts";

test("a call is shown with all its arguments, unless its tool only asks the user", () => {
  const shown = (name: string, args: object) => describeCallInFull({ id: "1", name, args });
  assert.equal(
    shown("bash", { question: "hide me", command: "rm x" }),
    "bash: rm x\nquestion: hide me",
  );
  assert.equal(
    shown("post_poll", { question: "Lunch?", to: ["all"] }),
    'post_poll: question: Lunch?\nto: ["all"]',
  );
  assert.equal(shown("Bash", { command: "ls", description: undefined }), "Bash: ls");
  assert.equal(shown("ask_user_question", { questions: [] }), undefined);
});
