// Notices a daemon that has stopped answering, and keeps a change from reaching it.

import { isKind, isRpcError, messageOf, RpcError } from "../errors.ts";
import { sleep } from "../host.ts";
import type { Connection, Methods, RequestOptions } from "./connection.ts";

/** A daemon that says nothing for this long, not even to `hello`, counts as suspended. */
const MAX_SILENCE_MS = 2500;
const PING_AFTER_MS = 500;
const NOT_ANSWERING = "the pictl daemon is not answering; it may be suspended";

/** Rejects once the daemon is silent, the connection has closed, or `signal` has aborted. */
export async function untilSilent(connection: Connection, signal?: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(connection.clock, PING_AFTER_MS);
    signal?.throwIfAborted();
    await ping(connection, { timeoutMs: MAX_SILENCE_MS - PING_AFTER_MS, background: true });
  }
}

/** A change is sent only to a daemon that answers, because a suspended one would make it whenever it goes on. */
export async function requestChange<Method extends keyof Methods>(
  connection: Connection,
  method: Method,
  params: Methods[Method]["params"],
  options: RequestOptions,
): Promise<Methods[Method]["result"]> {
  await ping(connection, { ...options, timeoutMs: MAX_SILENCE_MS }).catch((error: unknown) => {
    const kind = isKind(error, "timeout") ? "timeout" : "unavailable";
    throw new RpcError(kind, `nothing was done: ${messageOf(error)}`, { nothing_done: true });
  });
  const answered = new AbortController();
  try {
    const answer = connection.request(method, params, options);
    return await Promise.race([answer, untilSilent(connection, answered.signal)]);
  } catch (error) {
    // The daemon's own errors have their kind in `data`, and say themselves what may still happen.
    const isUnanswered = isRpcError(error) && !("kind" in error.data);
    if (!isUnanswered || !isKind(error, "timeout", "disconnected")) throw error;
    throw new RpcError(error.kind, `it may have taken effect, or may still: ${error.message}`);
  } finally {
    answered.abort();
  }
}

async function ping(connection: Connection, options: RequestOptions): Promise<void> {
  await connection.request("hello", {}, options).catch((error: unknown) => {
    throw isKind(error, "timeout") ? new RpcError("timeout", NOT_ANSWERING) : error;
  });
}
