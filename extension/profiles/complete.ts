// A window's last turn, in which its own agent writes the handoff.

import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { sessionFileOf } from "../paths.ts";
import { chatMessagesIn, entryToChatMessage, textOf } from "../pi/messages.ts";
import { notify } from "../pi/notify.ts";
import type { Member } from "./member.ts";
import { PROFILE_ENTRY, storedRoleIn, type WindowRole } from "./role.ts";
import { HANDOFF_CONTENTS } from "./wording.ts";

/** How long a model may take to write a handoff. */
export const HANDOFF_TIMEOUT_MS = 5 * 60_000;
/** Pi says nothing when a message starts no run, as without a model. */
const POLL_INTERVAL_MS = 2000;

/** `/complete`. */
export async function complete(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  member: Member,
  role: WindowRole,
): Promise<void> {
  const { inbox } = member;
  if (inbox.isPaused) {
    throw new Error(
      role.isCompleted ? "this window is already completed" : "its handoff is being written",
    );
  }
  inbox.isPaused = true;
  try {
    if (!ctx.isIdle()) ctx.abort();
    await ctx.waitForIdle();
    const text = role.window.task ? await runHandoffTurn(pi, ctx) : undefined;
    await ctx.waitForIdle();
    await member.handOff(role, text);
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
    .find((entry) => entry.type === "custom_message" || entryToChatMessage(entry)?.role === "user");
  if (first) await ctx.navigateTree(first.id, { summarize: false });
  pi.appendEntry(PROFILE_ENTRY, { ...storedRoleIn(ctx), after: Date.now() });
  member.showRole();
}

/** For `-p`, after the answer has been printed. A run that failed ends as interrupted. */
export async function completeHeadless(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  member: Member,
  role: WindowRole,
): Promise<void> {
  const last = chatMessagesIn(ctx.sessionManager.getBranch()).findLast(
    (message) => message.role === "assistant",
  );
  if (!role.window.task || last?.outcome !== "completed") return;
  member.inbox.isPaused = true;
  await member.handOff(role, await runHandoffTurn(pi, ctx)).catch((error: unknown) => {
    notify(ctx, `the handoff was not taken: ${messageOf(error)}`, "error");
    process.exitCode = 1;
  });
}

/** Resolves to the handoff, or to nothing if the turn fails, is interrupted or takes too long. */
async function runHandoffTurn(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const { promise: ended, resolve: end } = Promise.withResolvers<undefined>();
  let reply: string | undefined;
  const offTurnEnd = pi.on("turn_end", ({ outcome, toolResults, message }) => {
    if (outcome !== "completed" || toolResults.length > 0 || message.role !== "assistant") return;
    reply ??= textOf(message.content);
    // An RPC host's follow-up outlives the first abort.
    if (ctx.hasPendingMessages()) ctx.abort();
  });
  const offSettled = pi.on("agent_settled", () => end(undefined));
  const deadline = performance.now() + HANDOFF_TIMEOUT_MS;
  const poll = setInterval(() => {
    if (ctx.isIdle()) end(undefined);
    else if (performance.now() > deadline) ctx.abort();
  }, POLL_INTERVAL_MS);
  const offShutdown = pi.on("session_shutdown", () => end(undefined));

  const content =
    `This window is closing. Do no more of the work. Write its handoff for the profile's main agent, ` +
    `which has seen none of this conversation: ${HANDOFF_CONTENTS} You may check things with your tools first; ` +
    `your final reply is the handoff. The transcript is ${sessionFileOf(ctx) ?? "not saved"}.`;
  pi.sendMessage(
    { customType: "pictl-handoff-request", content, display: false },
    { triggerTurn: true },
  );
  await ended;
  clearInterval(poll);
  for (const stop of [offTurnEnd, offSettled, offShutdown]) stop();
  return reply;
}
