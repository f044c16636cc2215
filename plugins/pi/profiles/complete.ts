// A window's last turn, in which its own agent writes the handoff.

import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { attempt } from "../../runtime/error-log.ts";
import { messageOf } from "../../runtime/errors.ts";
import { CUT_OFF } from "../../runtime/text/shorten.ts";
import { isKeyFor, keyHintFor } from "../api/keys.ts";
import { chatMessagesIn, entryToChatMessage } from "../api/messages.ts";
import { notify, printAtExit } from "../api/notify.ts";
import { sessionFileOf } from "../storage/paths.ts";
import type { Member } from "./member.ts";
import { answerOf } from "./result.ts";
import { PROFILE_ENTRY, storedRoleIn, type WindowRole } from "./role.ts";
import { hasChangedProvider } from "./sent.ts";
import { adoptEarlierWork } from "./task.ts";
import { HANDOFF_CONTENTS } from "./wording.ts";

/** How long a model may take to write a handoff. */
export const HANDOFF_TIMEOUT_MS = 5 * 60_000;
/** Pi says nothing when a message starts no run, as without a model. */
const POLL_INTERVAL_MS = 2000;
const HANDOFF_REQUEST = "pictl-handoff-request";
const CLOSING_WIDGET = "pictl.closing";
/** Why a closing was cancelled, when no screen is left to say so on. */
const SESSION_ENDED = "the session has ended";

/** `/complete`. */
export async function complete(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  member: Member,
  role: WindowRole,
): Promise<void> {
  if (member.inbox.isPaused) {
    throw new Error(
      role.isCompleted ? "this window is already completed" : "its handoff is being written",
    );
  }
  member.setClosing(true);
  const cancel = new AbortController();
  const stopShowing = showClosing(pi, ctx, cancel);
  let text: string | undefined;
  try {
    if (!ctx.isIdle()) ctx.abort();
    await ctx.waitForIdle();
    adoptEarlierWork(role.window, ctx);
    text = role.window.task ? await runHandoffTurn(pi, ctx, cancel) : undefined;
    cancel.signal.throwIfAborted();
    await ctx.waitForIdle();
    await handOffUnlessPrompted(pi, cancel, () => member.handOff(role, text, cancel.signal));
  } catch (error) {
    member.setClosing(false);
    if (cancel.signal.reason !== SESSION_ENDED) stayOpen(pi, ctx, cancel.signal, error);
    return;
  } finally {
    stopShowing();
  }
  const remark = remarkOn(member, role, text);
  if (ctx.mode === "tui") {
    if (remark) process.once("exit", () => printAtExit(`pictl: ${remark}\n`));
    ctx.shutdown();
    return;
  }
  if (remark) notify(ctx, remark, "warning");
  member.setClosing(false);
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
  member.setClosing(true);
  const text = await runHandoffTurn(pi, ctx, new AbortController());
  await member.handOff(role, text).catch((error: unknown) => {
    notify(ctx, `the handoff was not taken: ${messageOf(error)}`, "error");
    process.exitCode = 1;
  });
}

/** Says if the window's model wrote no handoff, or the handoff has to wait for an owner. */
function remarkOn({ profileHasOwner }: Member, { window }: WindowRole, text?: string): string {
  const remarks = [
    !text?.trim() &&
      "This window's model wrote no handoff. One is written from its transcript, or else a fallback stands.",
    !profileHasOwner && "The handoff waits for the profile's next owner.",
  ];
  return window.task ? remarks.filter(Boolean).join(" ") : "";
}

/** Says that the window is closing, and lets Pi's key for interrupting cancel that. Returns a function that undoes both. */
function showClosing(pi: ExtensionAPI, ctx: ExtensionContext, cancel: AbortController): () => void {
  const words = ["Writing this window's handoff", ...keyHintFor("app.interrupt", "cancels")];
  ctx.ui.setWidget(CLOSING_WIDGET, [words.join(" · ")]);
  const offKeys = ctx.ui.onTerminalInput((data) => {
    if (isKeyFor(data, "app.interrupt")) cancel.abort();
    return undefined;
  });
  const offShutdown = pi.on("session_shutdown", () => cancel.abort(SESSION_ENDED));
  return () => {
    offKeys();
    offShutdown();
    // The context throws if the session has ended, and the widget has gone with it.
    attempt("handoff", () => ctx.ui.setWidget(CLOSING_WIDGET, undefined));
  };
}

/** The handoff would say nothing of a prompt that comes while the daemon is awaited. */
async function handOffUnlessPrompted(
  pi: ExtensionAPI,
  cancel: AbortController,
  handOff: () => Promise<void>,
): Promise<void> {
  const offInput = pi.on("input", () => cancel.abort());
  await handOff().finally(offInput);
}

function stayOpen(pi: ExtensionAPI, ctx: ExtensionContext, cancel: AbortSignal, error: unknown) {
  // The model has been told to do no more of the work.
  const content = "The closing was called off. This window stays open, and its work may go on.";
  pi.sendMessage({ customType: HANDOFF_REQUEST, content, display: false }, { triggerTurn: false });
  if (!cancel.aborted) {
    throw new Error(`the handoff was not taken, so this window stays open: ${messageOf(error)}`);
  }
  notify(ctx, "Cancelled. This window stays open.", "warning");
}

/**
 * Resolves to the handoff, or to nothing if the turn fails or takes too long. Whoever interrupts
 * the turn aborts `cancel`, and that in turn interrupts it.
 *
 * No turn of ours is the first to take the conversation to a provider.
 */
async function runHandoffTurn(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  cancel: AbortController,
): Promise<string | undefined> {
  cancel.signal.throwIfAborted();
  if (hasChangedProvider(ctx)) return undefined;
  const { promise: ended, resolve: end } = Promise.withResolvers<undefined>();
  let reply: string | undefined;
  let isEndedByUs = false;
  const endTurn = () => {
    isEndedByUs = true;
    ctx.abort();
  };
  const offTurnEnd = pi.on("turn_end", (event) => {
    // Pi may compact the conversation, and try a reply that was cut off again.
    if (reply === undefined || reply.endsWith(CUT_OFF)) reply = answerOf(event) ?? reply;
    // An RPC host's follow-up outlives the first abort.
    if (reply !== undefined && ctx.hasPendingMessages()) endTurn();
  });
  const offSettled = pi.on("agent_settled", ({ aborted }) => {
    if (aborted && !isEndedByUs) cancel.abort();
    end(undefined);
  });
  const deadline = performance.now() + HANDOFF_TIMEOUT_MS;
  const poll = setInterval(() => {
    if (ctx.isIdle()) end(undefined);
    else if (cancel.signal.aborted || performance.now() > deadline) endTurn();
  }, POLL_INTERVAL_MS);
  const offShutdown = pi.on("session_shutdown", () => end(undefined));

  const content =
    `This window is closing. Do no more of the work. Write its handoff for the profile's main agent, ` +
    `which has seen none of this conversation: ${HANDOFF_CONTENTS} You may check things with your tools first; ` +
    `your final reply is the handoff. The transcript is ${sessionFileOf(ctx) ?? "not saved"}.`;
  pi.sendMessage({ customType: HANDOFF_REQUEST, content, display: false }, { triggerTurn: true });
  await ended;
  clearInterval(poll);
  for (const stop of [offTurnEnd, offSettled, offShutdown]) stop();
  return reply;
}
