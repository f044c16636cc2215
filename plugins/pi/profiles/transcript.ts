// Another Pi's conversation as text for a model to read. It is pure.

import type { Message } from "@earendil-works/pi-ai";
import {
  convertToLlm,
  sessionEntryToContextMessages,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { CUT_OFF, withoutMiddle } from "../../runtime/text/shorten.ts";

/** A rough figure, for any model. */
export const BYTES_PER_TOKEN = 4;
const MAX_TOOL_OUTPUT_LENGTH = 4000;
export const WITHHELD = "[Withheld: your provider was not sent this.]";

/** A block of text, or the JSON of a call's arguments. It is shown whole or not at all. */
export interface Piece {
  text: string;
  /** The tool that is called. */
  tool?: string;
}

export function piecesOf(message: Message): Piece[] {
  if (typeof message.content === "string") return [{ text: message.content }];
  return message.content.flatMap((block): Piece[] => {
    if (block.type === "text") return [{ text: block.text }];
    if (block.type !== "toolCall") return [];
    return [{ text: JSON.stringify(block.arguments), tool: block.name }];
  });
}

/** Gives a piece's text as its reader may have it, or nothing. */
export type AsSent = (text: string) => string | undefined;

export function messagesIn(entries: SessionEntry[]): Message[] {
  const messages = convertToLlm(entries.flatMap(sessionEntryToContextMessages));
  return messages.filter(({ role }) => role !== "system");
}

export function transcriptText(
  messages: Message[],
  asSent: AsSent,
  maxOutputLength = MAX_TOOL_OUTPUT_LENGTH,
): string {
  return messages.map((message) => messageText(message, asSent, maxOutputLength)).join("\n\n");
}

function messageText(message: Message, asSent: AsSent, maxOutputLength: number): string {
  const isOutput = message.role === "toolResult";
  const lines = piecesOf(message).map(({ text: saved, tool }) => {
    const text = saved.trim() && asSent(saved);
    if (text === undefined) return WITHHELD;
    if (tool) return `(calls ${tool} ${text})`;
    return isOutput ? withoutMiddle(text, maxOutputLength) : text;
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
