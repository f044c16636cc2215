import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Details } from "../../runtime/status/reporter.ts";
import { isHeadless } from "../api/mode.ts";
import { isLoaded } from "../private/quirks.ts";
import { sessionFileOf } from "../storage/paths.ts";
import type { FollowedCheckout } from "./checkout.ts";
import { plainFolder } from "./git.ts";
import type { StatusEvent } from "./machine.ts";
import { flagSilentTools, reportUnannouncedWork } from "./missing-events.ts";
import type { PiReporter } from "./reporter.ts";

/** Passes Pi's events to the reporter. */
export function registerStatus(
  pi: ExtensionAPI,
  reporter: PiReporter,
  checkout: FollowedCheckout,
  wasInterrupted: () => boolean,
): void {
  const apply = (event: StatusEvent) => reporter.apply(event);
  pi.on("agent_start", apply);
  pi.on("agent_before_settle", apply);
  pi.on("tool_execution_end", apply);
  pi.on("session_before_compact", apply);
  pi.on("session_compact_failed", apply);
  pi.on("session_shutdown", async (event) => {
    const isQuit = event.reason === "quit";
    if (isQuit) reporter.noteExit({ isOnPurpose: !wasInterrupted() });
    apply(event);
    if (!isQuit) return;
    const { homeGuard } = reporter;
    await homeGuard.whenItAnswers().catch(() => homeGuard.exitDespiteHang(() => !isLoaded(pi)));
  });

  // Usage takes a pass over the session, so it is read only where it can have changed.
  const applyAndDescribe = (event: StatusEvent, ctx: ExtensionContext) =>
    reporter.apply(event, describeSession(ctx));
  pi.on("session_start", async (event, ctx) => {
    const found = await checkout.read(ctx);
    const details = { ...describeSession(ctx), ...(found ?? plainFolder(ctx.cwd)) };
    // A headless Pi never waits for a prompt, so it is starting until its run begins.
    if (isHeadless(ctx)) reporter.update(details);
    else reporter.apply(event, details);
    let lastEntry: string | null | undefined;
    // Side calls and cache warming add to the cost with no event.
    reporter.onHeartbeat(() => {
      if (ctx.sessionManager.getLeafId() === lastEntry) return;
      lastEntry = ctx.sessionManager.getLeafId();
      reporter.update(describeSession(ctx));
    });
  });
  pi.on("tool_execution_start", applyAndDescribe);
  pi.on("turn_end", applyAndDescribe);
  pi.on("agent_settled", applyAndDescribe);
  pi.on("session_compact", applyAndDescribe);

  const describe = (_event: unknown, ctx: ExtensionContext) =>
    reporter.update(describeSession(ctx));
  pi.on("session_info_changed", describe);
  pi.on("session_tree", describe);
  pi.on("model_select", describe);

  reportUnannouncedWork(pi, reporter);
  flagSilentTools(pi, reporter);
}

function describeSession(ctx: ExtensionContext): Details {
  const { cwd, mode, model, sessionManager } = ctx;
  const usage = ctx.getContextUsage();
  return {
    cwd,
    mode,
    name: sessionManager.getSessionName() ?? null,
    // With no provider set up, Pi has a placeholder in place of a model.
    model: model && model.provider !== "unknown" ? `${model.provider}/${model.id}` : null,
    session_id: sessionManager.getSessionId(),
    session_file: sessionFileOf(ctx) ?? null,
    context: usage
      ? { tokens: usage.tokens, window: usage.contextWindow, percent: usage.percent }
      : null,
    cost: sessionManager.getEntries().reduce((sum, entry) => sum + costOf(entry), 0),
  };
}

/** Messages carry their usage inside; compactions and side calls carry it on the entry. */
function costOf(entry: SessionEntry): number {
  const source = entry.type === "message" ? entry.message : entry;
  const total = (source as { usage?: { cost?: { total?: unknown } } }).usage?.cost?.total;
  return typeof total === "number" ? total : 0;
}
