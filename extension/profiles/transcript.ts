// A window's conversation as text for a model to read. It is pure.

import type { ChatMessage } from "../protocol.d.ts";

const MAX_TOOL_OUTPUT_LENGTH = 4000;

export function transcriptText(messages: ChatMessage[]): string {
  return messages.map(messageText).join("\n\n");
}

function messageText({ role, text, calls = [], error }: ChatMessage): string {
  const body = role === "tool" ? text.slice(0, MAX_TOOL_OUTPUT_LENGTH) : text;
  const callLines = calls.map((call) => `(calls ${call.name} ${JSON.stringify(call.arguments)})`);
  return [`[${role}]`, body, ...callLines, error].filter(Boolean).join("\n");
}
