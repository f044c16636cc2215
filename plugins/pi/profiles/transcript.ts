// A window's conversation as text for a model to read. It is pure.

import type { Message } from "@earendil-works/pi-ai";
import { CUT_OFF, withoutMiddle } from "../../runtime/text/shorten.ts";

const MAX_TOOL_OUTPUT_LENGTH = 4000;
const WITHHELD = "[Withheld: your provider was not sent this.]";

/** A block of text, or the JSON of a call's arguments. It is shown whole or not at all. */
export interface Piece {
  text: string;
  /** The tool that is called. */
  tool?: string;
}

export function piecesOf(message: Message): Piece[] {
  if (message.role === "system") return [];
  if (typeof message.content === "string") return [{ text: message.content }];
  return message.content.flatMap((block): Piece[] => {
    if (block.type === "text") return [{ text: block.text }];
    if (block.type !== "toolCall") return [];
    return [{ text: JSON.stringify(block.arguments), tool: block.name }];
  });
}

export function transcriptText(messages: Message[], wasSent: (text: string) => boolean): string {
  const conversation = messages.filter(({ role }) => role !== "system");
  return conversation.map((message) => messageText(message, wasSent)).join("\n\n");
}

function messageText(message: Message, wasSent: (text: string) => boolean): string {
  const isOutput = message.role === "toolResult";
  const lines = piecesOf(message).map(({ text, tool }) => {
    if (text.trim() && !wasSent(text)) return WITHHELD;
    if (tool) return `(calls ${tool} ${text})`;
    return isOutput ? withoutMiddle(text, MAX_TOOL_OUTPUT_LENGTH) : text;
  });
  return [`[${isOutput ? "tool" : message.role}]`, ...lines, endingOf(message)]
    .filter(Boolean)
    .join("\n");
}

function endingOf(message: Message): string | undefined {
  if (message.role !== "assistant") return undefined;
  const endings = { length: CUT_OFF, error: "[It failed here.]", aborted: "[Interrupted here.]" };
  return (endings as Record<string, string | undefined>)[message.stopReason];
}
