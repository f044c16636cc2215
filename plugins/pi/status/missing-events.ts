// The changes of state for which Pi has no event, or an event for the start alone.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../../node/host.ts";
import { attempt } from "../../runtime/error-log.ts";
import { agentSessionOf } from "../private/agent-sessions.ts";
import type { PiReporter } from "./reporter.ts";

const POLL_INTERVAL_MS = 200;
/** By now, Pi has started a `!command`. */
const SHELL_START_MS = 2000;
const SILENT_AFTER_MS = 5 * 60_000;
/** Esc, as a plain terminal sends it and as one with the kitty protocol does. */
const ESCAPE_KEYS = ["\x1b", "\x1b[27u", "\x1b[27;1u", "\x1b[27;1:1u"];

/** Reports a branch summary, a `!command`, and an Esc that Pi would report as a failure. */
export function reportUnannouncedWork(pi: ExtensionAPI, reporter: PiReporter): void {
  /** A poll also ends with its session, whose context then throws. */
  function when(hasEnded: () => boolean, onEnd: () => void): void {
    const look = () => (hasEnded() ? onEnd() : when(hasEnded, onEnd));
    nodeHost.after(POLL_INTERVAL_MS, () => attempt("status", look));
  }

  pi.on("session_before_tree", ({ preparation }, ctx) => {
    if (!preparation.userWantsSummary) return;
    // To a list, a summary of a branch is one more way of compacting.
    const end = () => reporter.apply({ type: "session_compact" });
    reporter.apply({ type: "session_before_compact" });
    when(() => ctx.isIdle() || reporter.record.reason !== "compacting", end);
  });

  pi.on("user_bash", ({ command }, ctx) => {
    if (!ctx.isIdle()) return;
    const startedAt = performance.now();
    const recordedBefore = countShellCommands(ctx);
    // A command that cannot be started leaves no entry.
    const hasFailed = () =>
      performance.now() - startedAt > SHELL_START_MS && !agentSessionOf(ctx)?.isBashRunning;
    reporter.apply({ type: "shell_command_changed", command });
    when(
      () => countShellCommands(ctx) > recordedBefore || !ctx.isIdle() || hasFailed(),
      () => reporter.apply({ type: "shell_command_changed" }),
    );
  });

  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode !== "tui") return;
    ctx.ui.onTerminalInput((data) => {
      if (ESCAPE_KEYS.includes(data)) reporter.apply({ type: "interrupt" });
      return undefined;
    });
  });
}

/** Sets `silent_since` while the running tools have given no output for a long time. */
export function flagSilentTools(pi: ExtensionAPI, reporter: PiReporter): void {
  // The wall clock would count the time for which the machine slept.
  let lastOutputAt = performance.now();
  const noteOutput = () => {
    lastOutputAt = performance.now();
    if (reporter.record.silent_since) reporter.update({ silent_since: undefined });
  };
  pi.on("tool_execution_start", noteOutput);
  pi.on("tool_execution_update", noteOutput);
  pi.on("tool_execution_end", noteOutput);
  reporter.onChange((record, previous) => {
    if (record.reason !== previous.reason) noteOutput();
  });
  reporter.onHeartbeat(() => {
    const { reason, tools = [], silent_since } = reporter.record;
    const silentForMs = Math.round(performance.now() - lastOutputAt);
    const isSilent = reason === "tool" && tools.length > 0 && silentForMs > SILENT_AFTER_MS;
    if (isSilent && !silent_since) reporter.update({ silent_since: Date.now() - silentForMs });
  });
}

function countShellCommands({ sessionManager }: ExtensionContext): number {
  const entries = sessionManager.getEntries();
  return entries.filter(
    (entry) => entry.type === "message" && entry.message.role === "bashExecution",
  ).length;
}
