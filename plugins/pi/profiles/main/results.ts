// Keeps what a tool has read of the main conversation for the provider that it was read for.
//
// The result is saved with its text in its details, which no model is sent, and gets that text back in
// each request to that provider. So no other model, fork or compaction has it.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Tools } from "../../api/tools.ts";
import { lastModelOf, recipientOf } from "../sent.ts";

const IN_PLACE =
  "[This was read from the main conversation for one provider. Call the tool again.]";

interface Details {
  read_for?: { provider: string; content: ToolResultMessage["content"] };
}

/** This comes after every extension's `tool_result`, so their filters have seen the text. */
export function setResultsAside(pi: ExtensionAPI, tools: Tools, stopped: AbortSignal): void {
  const stop = pi.on("message_end", ({ message }, ctx) => {
    const names = [tools.nameOf("search_main"), tools.nameOf("read_main")];
    if (message.role !== "toolResult" || message.isError || !names.includes(message.toolName)) {
      return undefined;
    }
    const model = lastModelOf(ctx);
    const details: Details = {
      read_for: model && { provider: recipientOf(ctx, model), content: message.content },
    };
    const content = [{ type: "text" as const, text: IN_PLACE }];
    return { message: { ...message, content, details } as ToolResultMessage };
  });
  stopped.addEventListener("abort", stop);
}

export function withResultsFor(provider: string, messages: AgentMessage[]): AgentMessage[] {
  return messages.map((message) => {
    if (message.role !== "toolResult") return message;
    const { read_for: read } = (message.details ?? {}) as Details;
    return read?.provider === provider
      ? { ...message, content: read.content, details: undefined }
      : message;
  });
}
