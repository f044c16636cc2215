// Which requests `LinkHandlers` answers. It stands apart, so that an adapter may load them at first use.

import type { Daemon } from "../daemon/daemon.ts";
import { RpcError } from "../errors.ts";
import type { Awaitable } from "../host.ts";
import type { LinkHandlers } from "./handlers.ts";

const METHODS = [
  "send",
  "command",
  "receipt",
  "take_back",
  "interrupt",
  "read",
  "dialog",
  "reply",
  "press",
  "rename",
  "close",
] as const;

export function answerLink(daemon: Daemon, handlers: () => Awaitable<LinkHandlers>): void {
  for (const name of METHODS) {
    daemon.onRequest(`link.${name}`, async (request) => (await handlers())[name](request as never));
  }
}

/** Refuses a request that was read too late, because its sender has given up on it. */
export function checkNotExpired(expiresAt: number, subject: string): void {
  if (Date.now() <= expiresAt) return;
  const message = `nothing was done: ${subject} read the request too late`;
  throw new RpcError("timeout", message, { nothing_done: true });
}
