// Has a window's own model write the handoff that the window could not, from its transcript.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { REPEAT_UNTIL_ANSWERED } from "../../runtime/daemon/policies.ts";
import { swallow } from "../../runtime/error-log.ts";
import { outsideError } from "../../runtime/errors.ts";
import type { ListedHandoff } from "../../runtime/protocol.d.ts";
import { chunksOf, CUT_OFF } from "../../runtime/text/shorten.ts";
import { textOf } from "../api/messages.ts";
import { readSession } from "../api/session-file.ts";
import { askModel } from "../api/side-call.ts";
import { stateOfWork } from "../background-agents/work.ts";
import type { Core } from "../core.ts";
import { HANDOFF_TIMEOUT_MS } from "./complete.ts";
import { lastModelIn, transcriptFor } from "./sent.ts";
import { BYTES_PER_TOKEN } from "./transcript.ts";
import { HANDOFF_CONTENTS } from "./wording.ts";

const MAX_INPUT_TOKENS = 128_000;
const MAX_OUTPUT_TOKENS = 16_000;
/** The share of a smaller model's context that the transcript takes. The rest is for the handoff so far, and for the answer. */
const CONTEXT_SHARE = 0.6;
const EARLIER_CUT = "[Some earlier work may be missing: the model reached its output limit.]";

/** Resolves once the daemon has the handoff, or knows that none could be written. */
export async function writeHandoff(
  core: Core,
  ctx: ExtensionContext,
  { profile, id, transcript, work }: ListedHandoff,
  stopped: AbortSignal,
): Promise<void> {
  const written = await summarise(ctx, transcript ?? "", stopped).catch(swallow("handoff"));
  const state = work && (await stateOfWork(core, work));
  // The next session or the next owner starts on it again.
  if (stopped.aborted) return;
  const policy = { ...REPEAT_UNTIL_ANSWERED, background: true };
  await core.daemon.request("seats.summarise", { profile, id, state, ...written }, policy);
}

/** A long transcript is read a chunk at a time, each call revising the last one's handoff. Rejects if any fails. */
async function summarise(
  ctx: ExtensionContext,
  path: string,
  stopped: AbortSignal,
): Promise<{ text: string; cost: number }> {
  const { entries } = await readSession(path);
  const model = lastModelIn(ctx, entries);
  const transcript = model && transcriptFor(ctx, model, entries);
  if (!model || !transcript) throw outsideError("no_model", "this Pi lacks the window's model");
  const maxTokens = Math.min(MAX_OUTPUT_TOKENS, model.maxTokens || MAX_OUTPUT_TOKENS);
  const chunkTokens = Math.floor(Math.min(MAX_INPUT_TOKENS, model.contextWindow * CONTEXT_SHARE));

  let handoff = "";
  let cost = 0;
  let cut: string | undefined;
  for (const chunk of chunksOf(transcript, chunkTokens * BYTES_PER_TOKEN)) {
    const content = [
      `An agent's conversation ended without a handoff. Write one from its transcript, and do none of its work: ${HANDOFF_CONTENTS}`,
      handoff && `The handoff of the earlier part, which yours replaces:\n${handoff}`,
      `<transcript>\n${chunk}\n</transcript>`,
    ];
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(HANDOFF_TIMEOUT_MS)]);
    const prompt = content.filter(Boolean).join("\n\n");
    const reply = await askModel(ctx, model, prompt, { signal, maxTokens });
    cost += reply.usage.cost.total;
    handoff = textOf(reply.content).trim();
    if (!handoff || reply.stopReason === "error" || reply.stopReason === "aborted") {
      throw outsideError("no_reply", "the model wrote none");
    }
    cut = reply.stopReason === "length" ? CUT_OFF : cut && EARLIER_CUT;
  }
  return { text: cut ? `${handoff}\n${cut}` : handoff, cost };
}
