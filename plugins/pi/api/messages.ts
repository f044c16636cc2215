// Turns Pi's messages and session entries into the protocol's chat messages. It is pure.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { StopReason } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isAnswer, withinTextLimit } from "../../runtime/link/excerpt.ts";
import type { ChatMessage, Outcome } from "../../runtime/protocol.d.ts";

/** The limit for thinking, for a call's arguments and for a result's details. */
const MAX_EXTRA_LENGTH = 100_000;

type ContentBlocks = readonly { type: string; text?: string; thinking?: string }[];
export type Content = string | ContentBlocks;

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  const parts = content.map(({ type, text }) => (type === "image" ? "[image]" : text));
  return parts.filter(Boolean).join("\n");
}

export function thinkingOf(content: ContentBlocks): string {
  return content.flatMap(({ thinking }) => thinking ?? []).join("\n");
}

/** Returns nothing for a message that Pi does not show either. */
export function toChatMessage(message: AgentMessage): ChatMessage | undefined {
  const withText = (role: ChatMessage["role"], text: string) =>
    chatMessage(role, message.timestamp, text);
  switch (message.role) {
    case "user":
      return withText("user", textOf(message.content));
    case "assistant": {
      const { content, stopReason, errorMessage } = message;
      const calls = content.filter((block) => block.type === "toolCall");
      const said = withText("assistant", textOf(content));
      return {
        ...said,
        truncated: said.truncated === true || stopReason === "length",
        thinking: thinkingOf(content).slice(0, MAX_EXTRA_LENGTH) || undefined,
        calls: calls.map((call) => ({
          id: call.id,
          name: call.name,
          arguments: unlessTooLarge(call.arguments) ?? {},
        })),
        outcome: outcomeOf(stopReason),
        error: errorMessage,
      };
    }
    case "toolResult":
      return {
        ...withText("tool", textOf(message.content)),
        call: message.toolCallId,
        details: unlessTooLarge(message.details) as ChatMessage["details"],
        outcome: message.isError ? "error" : "completed",
      };
    case "bashExecution":
      return withText("note", `$ ${message.command}\n${message.output}`);
    case "custom":
      return message.display ? withText("note", textOf(message.content)) : undefined;
    default:
      return undefined;
  }
}

/** Returns nothing for an entry that Pi does not show either. */
export function entryToChatMessage(entry: SessionEntry): ChatMessage | undefined {
  const note = (content: Content) =>
    chatMessage("note", Date.parse(entry.timestamp), textOf(content));
  switch (entry.type) {
    case "message":
      return toChatMessage(entry.message);
    case "custom_message":
      return entry.display ? note(entry.content) : undefined;
    case "compaction":
    case "branch_summary":
      return note(`Summary of the earlier conversation:\n${entry.summary}`);
    default:
      return undefined;
  }
}

/** The data of each entry that an extension has stored under `type`, oldest first. */
export function storedUnder(type: string, entries: SessionEntry[]): unknown[] {
  const custom = entries.filter((entry) => entry.type === "custom");
  return custom.filter(({ customType }) => customType === type).map(({ data }) => data);
}

export function isPrompt(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role === "user";
}

export function chatMessagesIn(entries: SessionEntry[]): ChatMessage[] {
  return entries.flatMap((entry) => entryToChatMessage(entry) ?? []);
}

export function lastAnswerIn(entries: SessionEntry[]): ChatMessage | undefined {
  return chatMessagesIn(entries).findLast(isAnswer);
}

export function outcomeOf(stopReason: StopReason): Outcome {
  return stopReason === "error" || stopReason === "aborted" ? stopReason : "completed";
}

function chatMessage(role: ChatMessage["role"], at: number, text: string): ChatMessage {
  return { role, at, ...withinTextLimit(text) };
}

function unlessTooLarge<T>(value: T): T | undefined {
  return JSON.stringify(value ?? null).length <= MAX_EXTRA_LENGTH ? value : undefined;
}
