// Tells the daemon of each error that a plugin swallows.
//
// An entry has the error's kind and its place in the code. It never has the message, which may quote
// a conversation.

import { causeOf, isRpcError, isStaleContext } from "./errors.ts";
import type { SwallowedError } from "./protocol.d.ts";

/** The daemon is told of each distinct error once, and of no more than this many. */
export const MAX_ERRORS = 50;
const MAX_FRAMES = 10;

export class ErrorLog {
  /** Returns false while the daemon is away. */
  send?: (error: SwallowedError) => boolean;
  /** Gets each error that has no outside cause at once, since a crash leaves no time to send it. */
  write?: (error: SwallowedError) => void;
  readonly #seen = new Set<string>();
  #unsent: SwallowedError[] = [];

  add(error: SwallowedError): void {
    if (error.cause === undefined) this.write?.(error);
    const key = [error.place, error.kind, error.cause, error.frames[0]].join();
    if (this.#seen.has(key) || this.#seen.size >= MAX_ERRORS) return;
    this.#seen.add(key);
    this.#unsent.push(error);
    this.flush();
  }

  flush(): void {
    this.#unsent = this.#unsent.filter((error) => !this.send?.(error));
  }
}

/** Pi loads this module again while its connection lives on, and then sets the log that it had. */
export const errors = { log: new ErrorLog() };

/** Logs a fault of the plugin's own. `place` says what was being done, such as the name of an event. */
export function logError(place: string, error: unknown): void {
  errors.log.add({ place, ...withoutMessage(error) });
}

/** For a callback, which may well meet a failed request or a session that has ended. */
export function logUnlessExpected(place: string, error: unknown): void {
  if (!isRpcError(error) && !isStaleContext(error)) logError(place, error);
}

/** Returns a handler for `catch`, which logs the error with its outside cause, if it has one. */
export function swallow(place: string): (error: unknown) => undefined {
  return (error) => {
    if (isStaleContext(error)) return;
    errors.log.add({ place, ...withoutMessage(error), cause: causeOf(error) });
  };
}

/** Runs `action`, and swallows what it throws. */
export function attempt<T>(place: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    swallow(place)(error);
    return undefined;
  }
}

/** For work that nobody waits for. An unhandled rejection would crash the agent. */
export function inBackground(place: string, work: unknown): void {
  Promise.resolve(work).catch(swallow(place));
}

export function withoutMessage(error: unknown): Pick<SwallowedError, "kind" | "frames"> {
  if (!(error instanceof Error)) return { kind: "no details", frames: [] };
  const { name, message, stack = "" } = error;
  const at = stack.indexOf(message);
  const lines = at < 0 ? [] : stack.slice(at + message.length).split("\n");
  const frames = lines.filter((line) => line.startsWith("    at ")).map((line) => line.trim());
  return { kind: /^\w+$/.test(name) ? name : "Error", frames: frames.slice(0, MAX_FRAMES) };
}
