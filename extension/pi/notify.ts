// Telling the user, in whichever mode Pi runs.

import { writeSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { succeeds } from "../status/record-file.ts";

/** One line that a terminal only prints. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (control) =>
    /\s/.test(control) ? " " : "\ufffd",
  );
}

export function inertLines(text: string): string {
  return text.replaceAll("\t", "    ").split(/\r?\n/).map(inert).join("\n");
}

export function notify(
  ctx: ExtensionContext,
  text: string,
  level: "info" | "warning" | "error" = "info",
): void {
  if (ctx.hasUI) ctx.ui.notify(inertLines(text), level);
  else writeSync(process.stderr.fd, `pictl: ${inertLines(text)}\n`);
}

/** For `withSession`: the old context is void once the session has changed. */
export function noticeOnArrival(text: string): (ctx: ExtensionContext) => Promise<void> {
  return (ctx) => {
    // A moment later, for Pi's own "Resumed session" would take its place.
    setImmediate(() => succeeds(() => notify(ctx, text)));
    return Promise.resolve();
  };
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
