// Claude Code's messages as the protocol has them. It is pure.

import type { ChatMessage } from "../runtime/protocol.d.ts";
import type { Message } from "./api.d.ts";

/** Claude Code does not tell a mod when a message was added. */
const UNKNOWN_TIME = 0;
/** What Claude Code itself says in the user's name begins with such a tag. */
const OWN_TAG = /^<(task-notification|system-reminder|(local-)?command-\w+|bash-\w+)>/;

export function toChatMessages({ role, text, toolUses, toolResults = [] }: Message): ChatMessage[] {
  const at = UNKNOWN_TIME;
  if (role === "assistant") {
    const calls = toolUses.map((use) => ({
      id: use.tool_use_id,
      name: use.tool,
      arguments: use.input,
    }));
    const isEmpty = text === "" && calls.length === 0;
    return isEmpty ? [] : [{ role, at, text, calls }];
  }
  const results = toolResults.map((result): ChatMessage => {
    const outcome = result.isError ? "error" : "completed";
    return { role: "tool", at, text: result.text, call: result.tool_use_id, outcome };
  });
  if (text === "") return results;
  return [...results, { role: OWN_TAG.test(text) ? "note" : "user", at, text }];
}
