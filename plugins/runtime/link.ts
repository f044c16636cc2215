// The writer's connection to the daemon. It reconnects by itself, and nothing waits for it.

import { isRpcError, messageOf, RpcError } from "./errors.ts";
import type { Protocol } from "./protocol.d.ts";
import { inBackground, sleep, type Channel, type Host } from "./host.ts";
import { PICTL } from "./install.ts";

const MIN_RETRY_INTERVAL_MS = 100;
const MAX_RETRY_INTERVAL_MS = 5000;
const START_TIMEOUT_MS = 30_000;
const MAX_LINE_LENGTH = 8 * 1024 * 1024;
const METHOD_NOT_FOUND_CODE = -32601;
const SERVER_ERROR_CODE = -32000;

type Methods = Protocol["methods"];
type Callbacks = Protocol["callbacks"];

/** What answers the daemon's requests. To refuse, throw an `RpcError`. */
export type RequestHandlers = {
  [Name in keyof Callbacks]?: (
    params: Callbacks[Name]["params"],
  ) => Callbacks[Name]["result"] | Promise<Callbacks[Name]["result"]>;
};

export interface LinkListener {
  requests: RequestHandlers;
  onConnect(): void;
  onNotification(name: string): void;
}

interface Message {
  id?: number | string;
  method?: string;
  params?: unknown;
}

export class Link {
  readonly #host: Host;
  readonly #home: string;
  #channel?: Channel;
  #isStopped = false;

  constructor(host: Host, home: string) {
    this.#host = host;
    this.#home = home;
  }

  /** Resolves only after `stop`. */
  async keepConnected(listener: LinkListener): Promise<void> {
    let intervalMs = MIN_RETRY_INTERVAL_MS;
    while (!this.#isStopped) {
      const beganAt = Date.now();
      await this.#serve(listener).catch(() => undefined);
      this.#channel = undefined;
      const hasLasted = Date.now() - beganAt > MAX_RETRY_INTERVAL_MS;
      intervalMs = hasLasted
        ? MIN_RETRY_INTERVAL_MS
        : Math.min(intervalMs * 2, MAX_RETRY_INTERVAL_MS);
      await sleep(this.#host, intervalMs);
    }
  }

  /** Sends a request that gets no answer. Without a connection it is dropped. */
  notify<Name extends keyof Methods>(method: Name, params: Methods[Name]["params"]): void {
    this.#channel?.write(lineOf({ method, params }));
  }

  stop(): void {
    this.#isStopped = true;
    this.#channel?.close();
  }

  async #serve(listener: LinkListener): Promise<void> {
    // `pictl daemon stop` leaves this file, so that no agent undoes the stop.
    if (await this.#host.exists(`${this.#home}/state/stopped`)) return;
    const start = [PICTL, "daemon", "start", "--unless-stopped"];
    await this.#host.run(start, { cwd: "/", timeoutMs: START_TIMEOUT_MS });
    const channel = await this.#host.connect(`${this.#home}/pid.sock`);
    this.#channel = channel;
    if (this.#isStopped) channel.close();
    else listener.onConnect();

    let unfinished = "";
    await channel.read((text) => {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      if (unfinished.length > MAX_LINE_LENGTH) channel.close();
      for (const line of lines) inBackground(receive(line, channel, listener));
    });
  }
}

async function receive(line: string, channel: Channel, listener: LinkListener): Promise<void> {
  const { id, method, params } = JSON.parse(line) as Message;
  if (method === undefined) return;
  if (id === undefined) {
    listener.onNotification(method);
    return;
  }
  try {
    const handler = listener.requests[method as keyof Callbacks];
    if (!handler) throw new RpcError("method_not_found", `its plugin does not answer ${method}`);
    channel.write(lineOf({ id, result: await Promise.resolve(handler(params as never)) }));
  } catch (error) {
    const kind = isRpcError(error) ? error.kind : "refused";
    const code = kind === "method_not_found" ? METHOD_NOT_FOUND_CODE : SERVER_ERROR_CODE;
    const data = { ...(isRpcError(error) ? error.data : {}), kind };
    channel.write(lineOf({ id, error: { code, message: messageOf(error), data } }));
  }
}

function lineOf(message: object): string {
  // The daemon cannot read half of a surrogate pair.
  const wellFormed = (_key: string, value: unknown) =>
    typeof value === "string" ? value.toWellFormed() : value;
  return `${JSON.stringify({ jsonrpc: "2.0", ...message }, wellFormed)}\n`;
}
