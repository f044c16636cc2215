// Telling the user, in whichever mode Pi runs.

import { writeSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { succeeds } from "../errors.ts";
import { sanitizeLines } from "../text.ts";

export type NoticeLevel = "info" | "warning" | "error";

export function notify(ctx: ExtensionContext, text: string, level: NoticeLevel = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(sanitizeLines(text), level);
  else writeSync(process.stderr.fd, `pictl: ${sanitizeLines(text)}\n`);
}

/** Returns a `withSession` callback, as the old context throws once the session has changed. */
export function notifyInNextSession(text: string): (ctx: ExtensionContext) => Promise<void> {
  return (ctx) => {
    // Shown any sooner, it would be replaced by Pi's own "Resumed session".
    setImmediate(() => succeeds(() => notify(ctx, text)));
    return Promise.resolve();
  };
}
