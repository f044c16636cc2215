// The agent's own side: it reports its final reply, and never outlives its parent.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { lastAnswerIn } from "../pi/messages.ts";
import type { Member } from "./member.ts";
import type { WindowRole } from "./role.ts";
import { tellParent } from "./tell-parent.ts";

/** With a dialog open, Pi does not end by itself when its input does. */
const EXIT_DEADLINE_MS = 2000;
const RETRY_INTERVAL_MS = 2000;

export function reportWhenDone(
  pi: ExtensionAPI,
  core: Core,
  member: Member,
  role: WindowRole,
): void {
  process.stdin.prependOnceListener("end", () => {
    member.endQuietly(role);
    setTimeout(() => process.exit(), EXIT_DEADLINE_MS);
  });

  async function report(ctx: ExtensionContext): Promise<void> {
    // Mail or guidance has started another run, or is about to.
    if (!ctx.isIdle() || member.inbox.wouldWake) return;
    member.inbox.isPaused = true;
    const answer = lastAnswerIn(ctx.sessionManager.getBranch());
    if (answer?.outcome === "completed") {
      await member.handOff(role, answer.text);
    } else {
      // Its handoff would not say why.
      await tellParent(core, role, `I failed, and have stopped: ${answer?.error ?? "no reply"}`);
      member.endQuietly(role);
    }
    ctx.shutdown();
    setTimeout(() => process.exit(), EXIT_DEADLINE_MS).unref();
  }

  pi.on("agent_settled", ({ aborted }, ctx) => {
    const attempt = () => {
      report(ctx).catch(() => setTimeout(attempt, RETRY_INTERVAL_MS).unref());
    };
    // Someone who interrupted it has more to say.
    if (!aborted) setTimeout(attempt, 0);
  });
}
