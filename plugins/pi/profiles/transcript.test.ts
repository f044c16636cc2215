import assert from "node:assert/strict";
import { test } from "node:test";
import type { Message } from "@earendil-works/pi-ai";
import { transcriptText } from "./transcript.ts";

test("a transcript has only what was sent, and marks each place where something is missing", () => {
  const text = (text: string) => ({ type: "text", text });
  const call = (command: string) => ({ type: "toolCall", name: "bash", arguments: { command } });
  const messages = [
    { role: "user", content: "use hunter2" },
    { role: "assistant", content: [call("ls"), call("su hunter2")], stopReason: "toolUse" },
    { role: "toolResult", content: [text(`${"x".repeat(5000)}the end`)] },
    { role: "assistant", content: [text("You must")], stopReason: "length" },
  ] as Message[];

  const transcript = transcriptText(messages, (piece) =>
    piece.includes("hunter2") ? undefined : piece,
  );

  assert.deepEqual(transcript.replace(/xx+/g, "x").split(/\n+/), [
    "[user]",
    "[Withheld: your provider was not sent this.]",
    "[assistant]",
    '(calls bash {"command":"ls"})',
    "[Withheld: your provider was not sent this.]",
    "[tool]",
    "x",
    "[1007 characters are left out here.]",
    "xthe end",
    "[assistant]",
    "You must",
    "[Cut off here: the model reached its output limit.]",
  ]);
});
