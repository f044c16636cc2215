// A question of our own to the session's model, outside its conversation.

import type { Api, AssistantMessage, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** It is made as Pi makes its own summaries. A failure is a reply whose `stopReason` says so. */
export async function askModel(
  { model, modelRegistry }: ExtensionContext,
  content: string,
  limits: { signal: AbortSignal; maxTokens?: number },
): Promise<AssistantMessage> {
  if (!model) throw new Error("there is no model");
  const message = { role: "user", content, timestamp: Date.now() } as const;
  // Some services refuse a call without a session id. A new one keeps clear of the conversation's connection.
  const options = { ...limits, sessionId: crypto.randomUUID(), cacheRetention: "none" } as const;
  // Unlike `complete`, this routes a virtual model.
  return modelRegistry.streamSimple(model as Model<Api>, { messages: [message] }, options).result();
}
