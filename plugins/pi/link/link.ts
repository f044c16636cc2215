// What Pi does when the runtime's handlers ask it to, and when a viewer follows it.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../../node/host.ts";
import { attempt } from "../../runtime/error-log.ts";
import { ChangeSignal } from "../../runtime/events/change-signal.ts";
import { sleep } from "../../runtime/host.ts";
import type { Agent } from "../../runtime/link/agent.ts";
import { LinkHandlers, LONG_POLL_MS } from "../../runtime/link/handlers.ts";
import type * as Wire from "../../runtime/protocol.d.ts";
import { dialogOfHold } from "../../runtime/restore/hold.ts";
import { chatMessagesIn } from "../api/messages.ts";
import { repeatUntilShutdown } from "../api/shutdown.ts";
import type { Core } from "../core.ts";
import { answer, press } from "../dialogs/answering.ts";
import { toQuestion } from "../dialogs/question.ts";
import type { DialogTracker } from "../dialogs/tracker.ts";
import { ChatUpdates } from "./chat-updates.ts";
import { betweenSessions, closingState, pendingWork, sentPrompts } from "./pending.ts";
import { PiPrompts, type LiveState } from "./prompts.ts";

const EFFECT_TIMEOUT_MS = 2500;
/** While the model writes, viewers are told this often. */
const FRAME_MS = 30;
/** Pi has no event for some entries, such as the output of a `!command`. */
const POLL_INTERVAL_MS = 1000;

export interface PiLink {
  handlers: LinkHandlers;
  follow(request: Wire.LinkFollow): Promise<Wire.ChatUpdate | null>;
}

export function createLink(
  pi: ExtensionAPI,
  core: Core,
  live: LiveState,
  dialogs: DialogTracker,
): PiLink {
  const { reporter, hold } = core;
  const changed = new ChangeSignal(nodeHost);
  const kept = { sent: sentPrompts(core), closing: closingState(core), hold };
  const agent = agentOf(pi, core, live, dialogs);
  const parts = { ...kept, clock: nodeHost, agent, reporter, changed };
  const prompts = new PiPrompts(parts, pi, live);
  let frame: NodeJS.Timeout | undefined;
  const emitSoon = () => {
    frame ??= setTimeout(() => {
      frame = undefined;
      changed.emit();
    }, FRAME_MS).unref();
  };
  const updates = new ChatUpdates(pi, live.partialResults, emitSoon);
  reporter.onChange(emitSoon);

  async function follow({ after }: Wire.LinkFollow): Promise<Wire.ChatUpdate | null> {
    let update: Wire.ChatUpdate | null = null;
    const hasChanged = () => {
      const { ctx } = live;
      // Between two sessions. The viewer asks again, of whichever load comes next.
      if (!ctx) return true;
      const queued = prompts.previews();
      const dialog = questionIn(dialogs);
      update = updates.since(after, ctx, { working: !ctx.isIdle(), queued, dialog });
      return update !== null;
    };
    await changed.waitUntil(hasChanged, LONG_POLL_MS, POLL_INTERVAL_MS);
    if (!live.ctx) await sleep(nodeHost, FRAME_MS);
    return update;
  }
  return { handlers: new LinkHandlers(parts, prompts), follow };
}

function agentOf(pi: ExtensionAPI, core: Core, live: LiveState, dialogs: DialogTracker): Agent {
  const draft = () => (live.ctx?.mode === "tui" ? live.ctx.ui.getEditorText() : "");
  function context(): ExtensionContext {
    if (!live.ctx) throw betweenSessions();
    return live.ctx;
  }
  function interrupt(ctx = context()): void {
    core.reporter.apply({ type: "interrupt" });
    ctx.abort();
  }

  return {
    title: "Pi",
    effectTimeoutMs: EFFECT_TIMEOUT_MS,
    keepsDialogs: true,
    checkReady: context,
    isWorking: () => live.ctx?.isIdle() === false,
    isAsking: () => questionIn(dialogs) !== undefined,
    pending: () => pendingWork(pi, core, live.ctx),
    draft,
    interrupt,
    messages: () => chatMessagesIn(context().sessionManager.getBranch()),
    question(width) {
      const { current } = dialogs;
      return current ? toQuestion(current, width) : (dialogOfHold(core.hold)?.question ?? null);
    },
    answer: (question, reply) => answer(dialogs, question, reply),
    press: (request) => press(dialogs, request),
    rename(wanted) {
      pi.setSessionName(wanted);
      // Pi's event for this comes after the answer.
      const name = pi.getSessionName();
      core.reporter.update({ name });
      return name ?? "";
    },
    takeOwnQueue() {
      const { length } = draft();
      // Nothing else tells what is in Pi's own queue: an abort puts it before the draft.
      if (live.ctx?.mode === "tui" && live.ctx.hasPendingMessages()) interrupt();
      return draft().slice(0, -length || undefined);
    },
    end() {
      const { ctx } = live;
      if (ctx?.mode !== "tui" && ctx?.mode !== "rpc") {
        // Under `-p`, and before its first session, Pi ends on a signal only. It has no restore entry then.
        process.kill(process.pid, "SIGTERM");
        return;
      }
      const shutDown = () => {
        ctx.shutdown();
        if (ctx.isIdle()) return;
        interrupt(ctx);
        dialogs.cancel();
      };
      // Pi shuts down only once it is idle, and does not look again after a compaction.
      repeatUntilShutdown(pi, shutDown);
      attempt("shutdown", shutDown);
    },
  };
}

/** One of Pi's own screens holds up no prompt. */
function questionIn({ current }: DialogTracker): Wire.OpenDialog | undefined {
  if (!current || current.kind === "screen") return undefined;
  return { kind: current.kind, title: current.title || undefined, opened_at: current.openedAt };
}
