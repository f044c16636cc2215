// Putting text before the user, in whichever mode Pi runs.

import { writeSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ExtensionContext, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { attempt, swallow } from "../../runtime/error-log.ts";
import { succeeds } from "../../runtime/errors.ts";
import { startOf } from "../private/agent-sessions.ts";
import { sanitizeLines } from "../text.ts";

export type NoticeLevel = "info" | "warning" | "error";

export function notify(ctx: ExtensionContext, text: string, level: NoticeLevel = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(sanitizeLines(text), level);
  else writeSync(process.stderr.fd, `pictl: ${sanitizeLines(text)}\n`);
}

/** Keeps a warning above the editor, or takes it away. */
export function keepWarning(ctx: ExtensionContext, key: string, lines: string[] | false): void {
  ctx.ui.setWidget(key, lines ? lines.map((line) => ctx.ui.theme.fg("warning", line)) : undefined);
}

/** While Pi starts, it would draw a notice above the conversation, and so perhaps off the screen. */
export function notifyBelowConversation(
  ctx: ExtensionContext,
  text: string,
  level: NoticeLevel,
): void {
  const start = ctx.mode === "tui" && startOf(ctx);
  if (!start) {
    notify(ctx, text, level);
    return;
  }
  // Unlike the context, this outlasts a change of session.
  const { ui } = ctx;
  start.ended
    .then(() => nextTurn())
    .then(() => ui.notify(sanitizeLines(text), level))
    .catch(swallow("notice"));
}

/** Returns a `withSession` callback, as the old context throws once the session has changed. */
export function notifyInNextSession(text: string): (ctx: ExtensionContext) => Promise<void> {
  return (ctx) => {
    // Shown any sooner, it would be replaced by Pi's own "Resumed session".
    setImmediate(() => attempt("notice", () => notify(ctx, text)));
    return Promise.resolve();
  };
}

/** Pi has given its terminal back by then, or the terminal has gone. */
export function printAtExit(text: string): void {
  succeeds(() => writeSync(process.stderr.fd, sanitizeLines(text)));
}

/** Gives unsent prompts back to the user, ahead of whatever they have typed since. */
export function prependToEditor(ui: ExtensionUIContext, texts: string[]): void {
  const paragraphs = [...texts, ui.getEditorText()].filter(Boolean);
  ui.setEditorText(paragraphs.join("\n\n"));
}
