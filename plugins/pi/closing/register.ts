import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { DialogTracker } from "../dialogs/tracker.ts";
import { checkNotExpired, RpcError, succeeds } from "../../runtime/errors.ts";
import { closingState, pendingWork, queuedPrompts } from "../link/pending.ts";
import { EXIT_SIGNALS } from "../../node/exit-signals.ts";
import type { UnsentText } from "../../runtime/protocol.d.ts";
import { checkNoDraft, unsentTexts } from "../../runtime/unsent.ts";

/** Pi shuts down only once it is idle, and does not look again after a compaction. */
const RETRY_INTERVAL_MS = 100;

/**
 * Lets `pictl close` end this Pi as `/quit` would, so that it is not restored. It also keeps an open
 * dialog from holding up a Pi that a signal has told to end.
 */
export function registerClosing(pi: ExtensionAPI, core: Core, dialogs: DialogTracker): void {
  let current: ExtensionContext | undefined;
  let retry: NodeJS.Timeout | undefined;

  function checkIsIdle(): void {
    const dialog = dialogs.current;
    if (dialog && dialog.kind !== "screen") {
      throw new RpcError("busy", "it has a question open; answer that, or add --force");
    }
    if (pendingWork(pi, core, current)) {
      throw new RpcError("busy", "it is working; wait for it, or add --force");
    }
    checkNoDraft(editorText());
  }

  function editorText(): string {
    return current?.mode === "tui" ? current.ui.getEditorText() : "";
  }

  function unsent(queuedInPane = "", draft = editorText()): UnsentText[] {
    const sent = queuedPrompts(core);
    // Pi's own queue also has the prompts that it was handed a moment ago.
    const handed = sent.filter(({ handedAt }) => handedAt);
    const typed = handed.reduce((rest, { text }) => rest.replace(text, ""), queuedInPane);
    return unsentTexts([typed.trim(), ...sent.map(({ text }) => text)], draft);
  }

  /** Returns what will never be sent. */
  function close(): UnsentText[] {
    closingState(core).isExiting = true;
    const draft = editorText();
    // Nothing else tells what is in Pi's own queue: an abort puts it before the draft.
    if (current?.mode === "tui" && current.hasPendingMessages()) abort(current);
    const dropped = unsent(editorText().slice(0, -draft.length || undefined), draft);
    for (const sent of queuedPrompts(core)) sent.delivery = "withdrawn";
    end();
    return dropped;
  }

  function abort(ctx: ExtensionContext): void {
    core.reporter.apply({ type: "interrupt" });
    ctx.abort();
  }

  function shutDown(ctx: ExtensionContext): void {
    ctx.shutdown();
    if (ctx.isIdle()) return;
    abort(ctx);
    cancelDialog();
  }

  /** A run that waits on a dialog does not end until that has closed. */
  function cancelDialog(): void {
    const dialog = dialogs.current;
    if (dialog?.resolve) dialog.resolve(undefined);
    else dialog?.component?.handleInput?.("\x1b");
  }

  /** Pi aborts its run on a signal and waits for its end. Until it has exited, it cannot be restored. */
  function cancelDialogsUntilExit(): void {
    retry ??= setInterval(() => succeeds(cancelDialog), RETRY_INTERVAL_MS).unref();
  }

  function end(): void {
    const ctx = current;
    if (ctx?.mode !== "tui" && ctx?.mode !== "rpc") {
      // Under `-p`, and before its first session, Pi ends on a signal only. It has no restore entry then.
      process.kill(process.pid, "SIGTERM");
      return;
    }
    const attempt = () => succeeds(() => shutDown(ctx));
    retry ??= setInterval(attempt, RETRY_INTERVAL_MS).unref();
    attempt();
  }

  pi.on("session_start", (_event, ctx) => {
    current = ctx;
    if (ctx.mode !== "tui") return;
    // These are removed before Pi's listeners run, as some of those act only if they are the last.
    for (const signal of EXIT_SIGNALS) process.prependOnceListener(signal, cancelDialogsUntilExit);
  });
  pi.on("session_shutdown", () => {
    current = undefined;
    clearInterval(retry);
    for (const signal of EXIT_SIGNALS) process.off(signal, cancelDialogsUntilExit);
  });

  core.daemon.onRequest("link.close", ({ force, dry_run, expires_at }) => {
    checkNotExpired(expires_at);
    // The record has a session from the first one on. A signal would now leave its restore entry.
    if (!current && core.reporter.record.session_id) {
      throw new RpcError("busy", "it is changing its session, or ending; try again");
    }
    if (!force) checkIsIdle();
    return { dropped: dry_run ? unsent() : close() };
  });
}
