// Sends what a tool has read of another conversation only to the provider that it was read for.
//
// The result is saved with its text in its details, which no model is sent, and gets that text back in
// each request to that provider. So no other model, fork or compaction has it.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Addition } from "../private/provider-requests.ts";
import { lastModelOf, recipientOf } from "./sent.ts";

const PLACEHOLDER =
  "[This was read from another conversation for one provider. Call the tool again.]";

interface Details {
  /** The tool's mark, which `read_for` replaces as the result is saved. */
  pictl_private?: true;
  read_for?: { provider: string; content: ToolResultMessage["content"] };
}

/** Marks a tool's result as meant for the provider that called the tool. */
export function asPrivate<Result>(result: Result): Omit<Result, "details"> & { details: Details } {
  return { ...result, details: { pictl_private: true } };
}

/** Returns what gives a request the results that its provider may have. */
export function keepResultsPrivate(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  stopped: AbortSignal,
): Addition {
  // This event follows every extension's `tool_result`, so their filters have seen the text.
  const stopSaving = pi.on("message_end", ({ message }) => {
    if (message.role !== "toolResult" || !detailsOf(message).pictl_private) return undefined;
    const model = lastModelOf(ctx);
    const details: Details = {
      read_for: model && { provider: recipientOf(ctx, model), content: message.content },
    };
    const content = [{ type: "text" as const, text: PLACEHOLDER }];
    return { message: { ...message, content, details } as ToolResultMessage };
  });
  stopped.addEventListener("abort", stopSaving);
  return (messages, model) => Promise.resolve(withResultsFor(recipientOf(ctx, model), messages));
}

function withResultsFor(provider: string, messages: AgentMessage[]): AgentMessage[] {
  return messages.map((message) => {
    if (message.role !== "toolResult") return message;
    const read = detailsOf(message).read_for;
    return read?.provider === provider
      ? { ...message, content: read.content, details: undefined }
      : message;
  });
}

function detailsOf({ details }: ToolResultMessage): Details {
  return (details ?? {}) as Details;
}
