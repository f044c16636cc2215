// OpenCode 2's messages, as the protocol has them. It is pure.

import type { ChatMessage } from "../runtime/protocol.d.ts";
import type { Message, Reply, ToolPart } from "./api.d.ts";

export function toChatMessages(message: Message): ChatMessage[] {
  const { created: at, completed } = message.time;
  if (message.type === "user") return [{ role: "user", at, text: message.text }];
  if (message.type === "compaction" && message.status === "completed") {
    return [{ role: "note", at, text: message.summary ?? "" }];
  }
  if (message.type !== "assistant") return [];
  const tools = toolsOf(message).filter(({ state }) => state.status !== "streaming");
  if (completed === undefined && !message.error && tools.length === 0) return [];
  const reply: ChatMessage = {
    role: "assistant",
    at,
    text: textOf(message, "text"),
    thinking: textOf(message, "reasoning") || undefined,
    calls: tools.map(({ id, name, state }) => ({ id, name, arguments: state.input })),
    ...outcomeOf(message),
  };
  return [reply, ...tools.flatMap((tool) => resultOf(tool, at))];
}

export function textOf({ content }: Reply, type: "text" | "reasoning"): string {
  return content.flatMap((part) => (part.type === type ? part.text : [])).join("\n");
}

export function toolsOf({ content }: Reply): ToolPart[] {
  return content.filter((part) => part.type === "tool");
}

function outcomeOf({ error }: Reply): Pick<ChatMessage, "outcome" | "error"> {
  if (!error) return { outcome: "completed" };
  return error.type === "aborted"
    ? { outcome: "aborted" }
    : { outcome: "error", error: error.message };
}

function resultOf({ id, state }: ToolPart, at: number): ChatMessage[] {
  const { status, error, content = [] } = state;
  if (status !== "completed" && status !== "error") return [];
  const text = error?.message ?? content.flatMap((part) => part.text ?? []).join("\n");
  return [{ role: "tool", at, text, call: id, outcome: status }];
}
