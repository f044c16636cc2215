// A window's last turn, in which its own agent writes the handoff.

import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { chatEntry, textOf } from "../pi/messages.ts";
import { notify } from "../pi/notify.ts";
import { sessionFileOf } from "../paths.ts";
import type { Member } from "./member.ts";
import { HANDOFF_CONTENTS } from "./wording.ts";
import { rememberedIn, SEAT_ENTRY } from "./role.ts";

export const CLOSING_MS = 5 * 60_000;
/** Pi says nothing when a message starts no run, as without a model. */
const GLANCE_MS = 2000;

/** `/complete`. */
export async function complete(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  member: Member,
): Promise<void> {
  const { seat, inbox } = member;
  if (inbox.isPaused)
    throw new Error(
      seat.completed ? "this window is already completed" : "its handoff is being written",
    );
  inbox.isPaused = true;
  try {
    if (!ctx.isIdle()) ctx.abort();
    await ctx.waitForIdle();
    const text = seat.window?.task ? await closingTurn(pi, ctx) : undefined;
    await ctx.waitForIdle();
    await member.handOff(text);
  } catch (error) {
    inbox.isPaused = false;
    throw new Error(`the handoff was not taken, so this window stays open: ${messageOf(error)}`, {
      cause: error,
    });
  }
  if (ctx.mode === "tui") {
    ctx.shutdown();
    return;
  }
  // The next window starts on a branch that has none of this one, where no compaction can find it either.
  const first = ctx.sessionManager
    .getBranch()
    .find((entry) => entry.type === "custom_message" || chatEntry(entry)?.role === "user");
  if (first) await ctx.navigateTree(first.id, { summarize: false });
  pi.appendEntry(SEAT_ENTRY, { ...rememberedIn(ctx), after: Date.now() });
  member.show();
}

/** For `-p`, after the answer has been printed. A run that failed ends as interrupted. */
export async function completeHeadless(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  member: Member,
): Promise<void> {
  const last = ctx.sessionManager
    .getBranch()
    .map(chatEntry)
    .findLast((message) => message?.role === "assistant");
  if (!member.seat.window?.task || last?.outcome !== "completed") return;
  member.inbox.isPaused = true;
  await member.handOff(await closingTurn(pi, ctx)).catch((error: unknown) => {
    notify(ctx, `the handoff was not taken: ${messageOf(error)}`, "error");
    process.exitCode = 1;
  });
}

/** Nothing if it fails, is interrupted or takes too long. */
async function closingTurn(pi: ExtensionAPI, ctx: ExtensionContext): Promise<string | undefined> {
  const { promise: ended, resolve: end } = Promise.withResolvers<undefined>();
  let reply: string | undefined;
  const stopListening = pi.on("turn_end", ({ outcome, toolResults, message }) => {
    if (outcome !== "completed" || toolResults.length > 0 || message.role !== "assistant") return;
    reply ??= textOf(message.content);
    // An RPC host's follow-up outlives the first abort.
    if (ctx.hasPendingMessages()) ctx.abort();
  });
  const stopAwaiting = pi.on("agent_settled", () => end(undefined));
  const deadline = performance.now() + CLOSING_MS;
  const watch = setInterval(() => {
    if (ctx.isIdle()) end(undefined);
    else if (performance.now() > deadline) ctx.abort();
  }, GLANCE_MS);
  const stopWatching = pi.on("session_shutdown", () => end(undefined));

  const content =
    `This window is closing. Do no more of the work. Write its handoff for the profile's main agent, ` +
    `which has seen none of this conversation: ${HANDOFF_CONTENTS} You may check things with your tools first; ` +
    `your final reply is the handoff. The transcript is ${sessionFileOf(ctx) ?? "not saved"}.`;
  pi.sendMessage(
    { customType: "pictl-handoff-request", content, display: false },
    { triggerTurn: true },
  );
  await ended;
  clearInterval(watch);
  for (const stop of [stopListening, stopAwaiting, stopWatching]) stop();
  return reply;
}
