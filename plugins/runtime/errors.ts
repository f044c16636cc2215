// Errors: those of requests, and what is done with any other.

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

/** Refuses a request that was read too late, because its sender has given up on it. */
export function checkNotExpired(expiresAt: number, subject = "that Pi"): void {
  const hasExpired = Date.now() > expiresAt;
  if (!hasExpired) return;
  const message = `nothing was done: ${subject} read the request too late`;
  throw new RpcError("timeout", message, { nothing_done: true });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `action`, and returns false instead of throwing. */
export function succeeds(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
