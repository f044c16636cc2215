// What Pi does without promising it, and that cannot be checked in advance.

import { Writable } from "node:stream";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { logError } from "../../runtime/error-log.ts";
import { succeeds } from "../../runtime/errors.ts";
import { runnerOf } from "./agent-sessions.ts";

/** Pi names this in place of the extension whose message it could not send. */
const UNKNOWN_SENDER = "<runtime>";

/** Pi makes every call on an unloaded extension's API throw, and offers no other way to ask. */
export function isLoaded(pi: ExtensionAPI): boolean {
  return succeeds(() => pi.getFlag("pictl"));
}

/** Pi has replaced the stream's own `write` with one that goes to standard error. */
export function printToStdout(text: string): void {
  Writable.prototype.write.call(process.stdout, text, "utf8");
}

/** Pi tells no extension that its message could not be sent, nor whose message that was. */
export function logUnsentMessages(ctx: ExtensionContext): void {
  runnerOf(ctx)?.onError(({ extensionPath, event }) => {
    if (extensionPath === UNKNOWN_SENDER) logError(`${event}, by any extension`, undefined);
  });
}
