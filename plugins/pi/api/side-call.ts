// A question of our own to a model, outside the conversation.

import type { Api, AssistantMessage, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { outsideError } from "../../runtime/errors.ts";
import { runnerOf } from "../private/agent-sessions.ts";

/**
 * `content` may quote only what the provider of `model` has already been sent. A failure is a reply
 * whose `stopReason` says so.
 */
export async function askModel(
  ctx: ExtensionContext,
  model: Model<Api>,
  content: string,
  limits: { signal: AbortSignal; maxTokens?: number },
): Promise<AssistantMessage> {
  const runner = runnerOf(ctx);
  if (!runner) throw outsideError("misfit", "the other extensions cannot be shown this call");
  const message = { role: "user", content, timestamp: Date.now() } as const;
  const stream = ctx.modelRegistry.streamSimple(
    model,
    { messages: [message] },
    {
      ...limits,
      // Some services refuse a call without a session id. A new one keeps clear of the conversation's connection.
      sessionId: crypto.randomUUID(),
      cacheRetention: "none",
      // An extension may ask here that nothing be stored, or choose who serves the call.
      onPayload: (payload) => runner.emitBeforeProviderRequest(payload),
      transformHeaders: (headers) => runner.emitBeforeProviderHeaders(headers),
    },
  );
  return stream.result();
}
