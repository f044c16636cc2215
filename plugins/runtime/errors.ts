// The kinds of error that a plugin tells apart.

import type { ErrorData } from "./protocol.d.ts";

/**
 * The protocol's kinds, and `unavailable` for a daemon that cannot be reached. A newer daemon may
 * send others, so treat every kind that you do not name alike.
 * - `unavailable`, `too_large`: the request was never sent.
 * - `timeout`, `disconnected`: it may or may not have been carried out.
 */
export type ErrorKind = ErrorData["kind"] | "unavailable";

/** What an error says besides its kind. */
export type ErrorDetails = Omit<ErrorData, "kind">;

/** A failed request, to the daemon or from it. */
export class RpcError extends Error {
  readonly kind: ErrorKind;
  readonly data: ErrorDetails;

  constructor(kind: ErrorKind, message: string, data: ErrorDetails = {}) {
    super(message);
    this.kind = kind;
    this.data = data;
  }
}

/** Use this, not `instanceof`: a reload defines the class again, while the connection lives on. */
export function isRpcError(error: unknown): error is RpcError {
  return error instanceof Error && "kind" in error && "data" in error;
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): boolean {
  return isRpcError(error) && kinds.includes(error.kind);
}

/** A failure outside the plugin, as the system's own errors are. `code` is a word, or an exit code. */
export function outsideError(code: string | number, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** What outside the plugin has caused `error`, such as `ENOSPC`, `timeout` or a program's exit code. */
export function causeOf(error: unknown): string | undefined {
  const { code = "" } = (error ?? {}) as { code?: string | number };
  const cause = isRpcError(error) ? error.kind : String(code);
  // Node's `ERR_` codes are for a wrong call.
  return /^(?!ERR_)\w+$/.test(cause) ? cause : undefined;
}

/** Whether Pi refused a call because the session that it was meant for has been replaced. */
export function isStaleContext(error: unknown): boolean {
  return error instanceof Error && error.message.includes("ctx is stale");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a failure that is an answer in itself, and so is not logged: returns false instead of throwing. */
export function succeeds(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
