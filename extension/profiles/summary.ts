// The owner's model writes the handoff of a window that could not.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { textOf } from "../pi/messages.ts";
import { readChatMessages } from "../pi/session-file.ts";
import { askModel } from "../pi/side-call.ts";
import { HANDOFF_TIMEOUT_MS } from "./complete.ts";
import { HANDOFF_CONTENTS } from "./wording.ts";
import { transcriptText } from "./transcript.ts";

const MAX_INPUT_TOKENS = 128_000;
const MAX_OUTPUT_TOKENS = 16_000;
/** For a virtual model that names no size, and so may route to a small one. */
const ASSUMED_CONTEXT_TOKENS = 32_000;
const BYTES_PER_TOKEN = 4;
/** The share of a smaller model's context that the transcript takes. The rest is for the handoff so far, and for the answer. */
const CONTEXT_SHARE = 0.6;

/** A long transcript is read a chunk at a time, each call revising the last one's handoff. Rejects if any fails. */
export async function summarise(
  ctx: ExtensionContext,
  path: string,
  stopped: AbortSignal,
): Promise<string> {
  const { model } = ctx;
  if (!model) throw new Error("there is no model");
  const transcript = Buffer.from(transcriptText(await readChatMessages(path)));
  const contextTokens = model.contextWindow || ASSUMED_CONTEXT_TOKENS;
  const maxTokens = Math.min(MAX_OUTPUT_TOKENS, model.maxTokens || MAX_OUTPUT_TOKENS);
  const chunkBytes =
    Math.floor(Math.min(MAX_INPUT_TOKENS, contextTokens * CONTEXT_SHARE)) * BYTES_PER_TOKEN;
  if (!(chunkBytes > 0 && transcript.length > 0)) {
    throw new Error("there is nothing to read, or no room to");
  }
  let handoff = "";
  for (let start = 0; start < transcript.length; start += chunkBytes) {
    const content = [
      `An agent's conversation ended without a handoff. Write one from its transcript, and do none of its work: ${HANDOFF_CONTENTS}`,
      handoff && `The handoff of the earlier part, which yours replaces:\n${handoff}`,
      `<transcript>\n${transcript.toString("utf8", start, start + chunkBytes)}\n</transcript>`,
    ];
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(HANDOFF_TIMEOUT_MS)]);
    const reply = await askModel(ctx, content.filter(Boolean).join("\n\n"), { signal, maxTokens });
    handoff = textOf(reply.content).trim();
    if (!handoff || reply.stopReason === "error" || reply.stopReason === "aborted") {
      throw new Error("the model wrote none");
    }
  }
  return handoff;
}
