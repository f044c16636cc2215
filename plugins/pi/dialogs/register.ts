import type {
  ExtensionAPI,
  ExtensionContext,
  UIPromptStartEvent,
} from "@earendil-works/pi-coding-agent";
import { EXIT_SIGNALS } from "../../node/exit-signals.ts";
import { attempt } from "../../runtime/error-log.ts";
import { describeCall, questionsOf } from "../../runtime/text/tool-calls.ts";
import { repeatUntilShutdown } from "../api/shutdown.ts";
import type { Core } from "../core.ts";
import { runnerOf } from "../private/agent-sessions.ts";
import {
  contentOf,
  headingOf,
  resolverOf,
  screenWithFocus,
  waitsForAnswer,
} from "../private/components.ts";
import { isLoaded } from "../private/quirks.ts";
import type { StatusDialog } from "../status/machine.ts";
import { stripEscapes } from "../text.ts";
import type { DialogDetails, PiDialog } from "./dialog.ts";
import { DialogTracker } from "./tracker.ts";
import { wrapTrustUi, wrapUi } from "./wrap-ui.ts";

/** Reports the dialog that this Pi waits on. */
export function registerDialogs(pi: ExtensionAPI, core: Core): DialogTracker {
  const { daemon, reporter } = core;
  const tracker = new DialogTracker();

  function attach(ctx: ExtensionContext): void {
    const { ui } = ctx;
    if (ui === tracker.ui || !ctx.hasUI) return;
    tracker.ui = ui;
    wrapUi(ui, tracker, ctx.mode === "tui");
    if (ctx.mode !== "tui") return;
    // Without it, dialogs are known by their events.
    tracker.tui = screenWithFocus(ctx);
    // Pi has no event for its own screens, but a key opens and closes nearly all of them.
    ui.onTerminalInput(() => {
      tracker.lastKeyAt = performance.now();
      const { current } = tracker;
      if (current?.kind === "custom") current.keySenders.push(undefined);
      setImmediate(() => tracker.refresh());
      return undefined;
    });
  }

  // Pi drops the dialogs of an earlier load without closing them.
  reporter.apply({ type: "dialog_changed" });
  function report(dialog: PiDialog | undefined): void {
    // Such a dialog may still close later, when its signal is aborted.
    if (!isLoaded(pi)) return;
    reporter.apply({ type: "dialog_changed", dialog: dialog && statusDialog(dialog) });
    // It may have opened before any session has.
    if (dialog) daemon.start();
  }
  tracker.onChange(report);
  // A dialog that its call does not wait for is no longer about that.
  tracker.calls.onMove = () => {
    if (tracker.hasOpenDialogs) attempt("dialog", () => report(tracker.current));
  };
  reporter.onHeartbeat(() => tracker.refresh());
  pi.on("session_start", (_event, ctx) => attach(ctx));
  pi.on("project_trust", (_event, ctx) => {
    wrapTrustUi(ctx.ui, tracker);
    return { trusted: "undecided" };
  });
  trackUnwrappedDialogs(pi, tracker, attach);
  trackToolCalls(pi, tracker);
  cancelOnExitSignal(pi, tracker);
  return tracker;
}

/** An extension that is loaded before us can open a dialog before `ctx.ui` has been wrapped. */
function trackUnwrappedDialogs(
  pi: ExtensionAPI,
  tracker: DialogTracker,
  attach: (ctx: ExtensionContext) => void,
): void {
  let dialog: PiDialog | undefined;
  // Other extensions' handlers can delay a start until after its end.
  let startsLessEnds = 0;
  let pending: NodeJS.Immediate | undefined;
  pi.on("ui_prompt_start", (event, ctx) => {
    attach(ctx);
    startsLessEnds += 1;
    if (startsLessEnds <= 0 || tracker.hasOpenDialogs) return;
    // A custom dialog gets the keyboard a moment after its event.
    pending = setImmediate(() => {
      const details = unwrappedDialog(event, tracker);
      dialog = details && tracker.add(details);
      tracker.refresh();
    });
  });
  pi.on("ui_prompt_end", () => {
    startsLessEnds -= 1;
    clearImmediate(pending);
    if (dialog) tracker.remove(dialog);
    dialog = undefined;
  });
}

function unwrappedDialog(
  { kind, title }: UIPromptStartEvent,
  tracker: DialogTracker,
): DialogDetails | undefined {
  const component = tracker.focused;
  if (!tracker.tui) return { kind: "unknown", title };
  if (!component || !waitsForAnswer(component)) return undefined;
  // If a sidebar is open too, no event tells when this closes. So it counts only while it has the keyboard.
  const common = { kind, component, waitsWithoutKeyboard: () => false };
  if (kind === "custom") return common;
  const content = contentOf(component);
  return { ...common, ...content, title: content.title ?? title, resolve: resolverOf(component) };
}

function trackToolCalls(pi: ExtensionAPI, { calls }: DialogTracker): void {
  pi.on("session_start", (_event, ctx) => {
    const runner = runnerOf(ctx);
    if (runner) calls.watch(runner);
  });
  pi.on("tool_execution_start", ({ toolCallId: id, toolName: name, args }) => {
    calls.start({ id, name, args });
  });
  // Pi goes through the gates only if there is one.
  pi.on("tool_call", () => undefined);
  pi.on("tool_execution_end", ({ toolCallId }) => calls.end(toolCallId));
  pi.on("agent_settled", () => calls.endAll());
}

/** Pi aborts its run on a signal and waits for its end. Until it has exited, it cannot be restored. */
function cancelOnExitSignal(pi: ExtensionAPI, tracker: DialogTracker): void {
  const onSignal = () => repeatUntilShutdown(pi, () => tracker.cancel());
  pi.on("session_start", (_event, { mode }) => {
    // These are removed before Pi's listeners run, as some of those act only if they are the last.
    if (mode === "tui") {
      for (const signal of EXIT_SIGNALS) process.prependOnceListener(signal, onSignal);
    }
  });
  pi.on("session_shutdown", () => {
    for (const signal of EXIT_SIGNALS) process.off(signal, onSignal);
  });
}

function statusDialog(dialog: PiDialog): StatusDialog {
  const { id, kind } = dialog;
  const call = dialog.subject();
  return {
    // Without an id, the daemon asks the Pi's owner instead, if it has one.
    id: kind === "unknown" ? undefined : id,
    kind: kind === "trust" || kind === "screen" ? kind : "question",
    // The call comes first, because a row is cut at its end.
    summary: [call && describeCall(call), summaryOf(dialog)].filter(Boolean).join(" · "),
  };
}

function summaryOf({ kind, title, message, component, calls, subject }: PiDialog): string {
  // A gate may draw a call's questions too, but asks something else.
  const questions = subject() ? [] : calls().flatMap(questionsOf);
  const ownText = [title, message].filter(Boolean).join("\n");
  // Another extension's component may throw.
  const text =
    ownText || (component && attempt("dialog", () => headingOf(component, questions))) || "";
  const [first = "A dialog is open", ...rest] = stripEscapes(text)
    .split("\n")
    .filter((line) => line.trim());
  if (kind === "trust" || rest.length === 0) return first;
  return `${first.trim().replace(/[\p{L}\p{N}]$/u, "$&:")} ${rest.join(" ")}`;
}
