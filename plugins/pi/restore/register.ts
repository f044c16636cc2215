import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { watchExitSignals } from "../../node/exit-signals.ts";
import { inBackground } from "../../runtime/error-log.ts";
import type { Core } from "../core.ts";
import { processReach } from "./reach.ts";
import { RestoreWriter } from "./writer.ts";

/** Keeps an interactive Pi's restore entry up to date, until the Pi is quit on purpose. */
export function registerRestore(pi: ExtensionAPI, core: Core): void {
  processReach(core);
  const wasInterrupted = watchExitSignals(core);
  let writer: RestoreWriter | undefined;
  const save = () => writer?.save();
  // Pi awaits what a handler returns, and has no reason to wait for these.
  const saveMeanwhile = () => inBackground("restore entry", save());
  const saveAndLocate = () => inBackground("restore entry", writer?.saveAndLocate());

  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode !== "tui" || core.reporter.record.parent) return;
    writer = new RestoreWriter(core, ctx, wasInterrupted);
    saveAndLocate();
  });
  pi.on("agent_start", () => writer?.noteRun(true));
  pi.on("input", ({ source, streamingBehavior }) => {
    if (source === "extension" || !streamingBehavior) return;
    writer?.countTyped(1);
    saveMeanwhile();
  });
  pi.on("message_start", ({ message }) => {
    if (message.role === "user") writer?.countTyped(-1);
  });
  // The session's file appears between the first prompt and its answer.
  pi.on("before_provider_request", save);
  pi.on("turn_end", saveMeanwhile);
  pi.on("agent_settled", () => {
    writer?.noteRun(false);
    saveAndLocate();
  });
  core.daemon.onNotification("restore.moved", saveAndLocate);
  core.reporter.onChange((record, previous) => {
    const isRenamed = record.name !== previous.name || record.label !== previous.label;
    const hasNewRole = record.profile?.role !== previous.profile?.role;
    if (isRenamed) saveAndLocate();
    else if (hasNewRole || record.launch !== previous.launch || record.queued !== previous.queued) {
      saveMeanwhile();
    }
  });

  pi.on("model_select", () => {
    writer?.readReachAgain();
    return save();
  });
  pi.on("thinking_level_select", save);

  pi.on("session_shutdown", async ({ reason }) => {
    const isEndedOnPurpose = reason === "new" || (reason === "quit" && !wasInterrupted());
    await writer?.stop();
    if (isEndedOnPurpose) await writer?.remove();
    writer = undefined;
  });
}
