// Pi's session entries as the protocol's chat messages. Pure.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { ChatMessage, Excerpt } from "../protocol.d.ts";

const MAX_TEXT_LENGTH = 1_000_000;
/** For thinking, a call's arguments and a result's details. */
const MAX_EXTRA_LENGTH = 100_000;
const MAX_BATCH_BYTES = 4 * 1024 * 1024;

type Content = string | readonly { type: string; text?: string; thinking?: string }[];

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  const parts = content.map(({ type, text }) => (type === "image" ? "[image]" : text));
  return parts.filter(Boolean).join("\n");
}

export function thinkingOf(content: Exclude<Content, string>): string {
  return content.flatMap(({ thinking }) => thinking ?? []).join("\n");
}

/** Nothing for what Pi does not show either. */
export function chatMessage(message: AgentMessage): ChatMessage | undefined {
  const said = (role: ChatMessage["role"], text: string): ChatMessage => ({
    role,
    at: message.timestamp,
    text: text.slice(0, MAX_TEXT_LENGTH),
    truncated: text.length > MAX_TEXT_LENGTH,
  });
  switch (message.role) {
    case "user":
      return said("user", textOf(message.content));
    case "assistant": {
      const { content, stopReason, errorMessage } = message;
      const calls = content.filter((block) => block.type === "toolCall");
      return {
        ...said("assistant", textOf(content)),
        thinking: thinkingOf(content).slice(0, MAX_EXTRA_LENGTH) || undefined,
        calls: calls.map(({ id, name, arguments: given }) => {
          return { id, name, arguments: unlessLarge(given) ?? {} };
        }),
        outcome: stopReason === "error" || stopReason === "aborted" ? stopReason : "completed",
        error: errorMessage,
      };
    }
    case "toolResult":
      return {
        ...said("tool", textOf(message.content)),
        call: message.toolCallId,
        details: unlessLarge(message.details) as ChatMessage["details"],
        outcome: message.isError ? "error" : "completed",
      };
    case "bashExecution":
      return said("note", `$ ${message.command}\n${message.output}`);
    case "custom":
      return message.display ? said("note", textOf(message.content)) : undefined;
    default:
      return undefined;
  }
}

export function chatEntry(entry: SessionEntry): ChatMessage | undefined {
  const note = (content: Content) => {
    const text = textOf(content).slice(0, MAX_TEXT_LENGTH);
    return { role: "note", at: Date.parse(entry.timestamp), text } as const;
  };
  switch (entry.type) {
    case "message":
      return chatMessage(entry.message);
    case "custom_message":
      return entry.display ? note(entry.content) : undefined;
    case "compaction":
    case "branch_summary":
      return note(`Summary of the earlier conversation:\n${entry.summary}`);
    default:
      return undefined;
  }
}

/** The last `count` messages; without a count, the last answer alone. */
export function excerpt(branch: SessionEntry[], count?: number): Excerpt {
  const all = branch.flatMap((entry) => chatEntry(entry) ?? []);
  const answers = all.filter(({ role, calls }) => role === "assistant" && !calls?.length);
  const wanted =
    count === undefined ? answers.slice(-1) : all.slice(Math.max(0, all.length - count));
  const fitting = countThatFit(wanted.toReversed());
  return { messages: wanted.slice(wanted.length - fitting), truncated: fitting < wanted.length };
}

/** How many of `items`, from the first, go into one line on the socket. At least one. */
export function countThatFit(items: unknown[]): number {
  let bytes = 0;
  const over = items.findIndex(
    (item) => (bytes += Buffer.byteLength(JSON.stringify(item ?? null))) > MAX_BATCH_BYTES,
  );
  return over < 0 ? items.length : Math.max(1, over);
}

/** How many prompts the branch's last assistant message is a reply to. */
export function promptsAwaitingAnswer(branch: SessionEntry[]): number {
  const messages = branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  const lastPrompt = messages.findLastIndex(({ role }) => role === "user");
  const before = messages.slice(0, lastPrompt + 1);
  const lastEnd = before.findLastIndex(
    (message) => message.role === "assistant" && message.stopReason !== "toolUse",
  );
  return before.slice(lastEnd + 1).filter(({ role }) => role === "user").length;
}

function unlessLarge<T>(value: T): T | undefined {
  return JSON.stringify(value ?? null).length <= MAX_EXTRA_LENGTH ? value : undefined;
}
