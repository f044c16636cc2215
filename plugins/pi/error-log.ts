// Notes the errors that our own code did not expect, in `state/extension.log`.
//
// An entry has the error's kind and its place in the code. It never has the message, which may quote
// a conversation.

import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { isRpcError, succeeds } from "../runtime/errors.ts";

const MAX_LOG_BYTES = 256 * 1024;

let logFolder: string | undefined;

/** Until this is called, as in unit tests, nothing is written. */
export function logErrorsIn(folder: string): void {
  logFolder = folder;
}

/** `place` says what was being done, such as the name of an event. */
export function logError(place: string, error: unknown): void {
  const folder = logFolder;
  if (!folder) return;
  const path = join(folder, "extension.log");
  const heading = `${new Date().toISOString()} pid ${process.pid} ${place}`;
  succeeds(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${heading}: ${withoutMessage(error)}\n`, { mode: 0o600 });
  });
}

/** For work in the background, which may well meet a failed request or a session that has ended. */
export function logUnlessExpected(place: string, error: unknown): void {
  if (!isRpcError(error) && !isStaleContext(error)) logError(place, error);
}

/** Whether Pi refused a call because the session that it was meant for has been replaced. */
export function isStaleContext(error: unknown): boolean {
  return error instanceof Error && error.message.includes("ctx is stale");
}

export function withoutMessage(error: unknown): string {
  if (!(error instanceof Error)) return "no details";
  const { name, message, stack = "" } = error;
  const at = stack.indexOf(message);
  const lines = at < 0 ? [] : stack.slice(at + message.length).split("\n");
  return [name, ...lines.filter((line) => line.startsWith("    at "))].join("\n");
}
