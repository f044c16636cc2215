// The agent's own side: it reports its final reply, and never outlives its parent.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import { RpcError } from "../../runtime/errors.ts";
import { lastAnswerIn } from "../api/messages.ts";
import { stateOfWork } from "../background-agents/work.ts";
import type { Core } from "../core.ts";
import { queuedPrompts } from "../link/pending.ts";
import type { Member } from "./member.ts";
import { collectAnswers, resultOf } from "./result.ts";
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

  const answers = collectAnswers(pi);

  async function report(ctx: ExtensionContext): Promise<void> {
    // Mail or guidance has started another run, or is about to.
    // After a failed report the inbox stays paused, so its mail starts nothing.
    if (!ctx.isIdle() || (member.inbox.wouldWake && !member.inbox.isPaused)) return;
    if (queuedPrompts(core).length > 0) throw new RpcError("busy", "guidance is waiting");
    member.setClosing(true);
    const answer = lastAnswerIn(ctx.sessionManager.getBranch());
    if (answers.length > 0) {
      const failure = answer?.outcome === "error" ? `I failed: ${answer.error ?? "no reply"}` : "";
      const { work } = role.window;
      if (work) work.state = await stateOfWork(core, work);
      await member.handOff(role, resultOf([...answers, failure]));
    } else {
      // Its handoff would not say why.
      await tellParent(core, role, `I failed, and have stopped: ${answer?.error ?? "no reply"}`);
      member.endQuietly(role);
    }
    ctx.shutdown();
    setTimeout(() => process.exit(), EXIT_DEADLINE_MS).unref();
  }

  let retryTimer: NodeJS.Timeout | undefined;
  pi.on("agent_settled", ({ aborted }, ctx) => {
    const tryToReport = () => {
      // A failed report is tried again, and so is one that waits for guidance which starts no run.
      report(ctx).catch((error: unknown) => {
        swallow("report")(error);
        retryTimer = setTimeout(tryToReport, RETRY_INTERVAL_MS).unref();
      });
    };
    clearTimeout(retryTimer);
    // Someone who interrupted it has more to say.
    if (!aborted) setTimeout(tryToReport, 0);
  });
}
