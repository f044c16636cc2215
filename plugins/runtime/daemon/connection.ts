// One JSON-RPC 2.0 connection, with requests going both ways. It never keeps the agent alive by itself.

import { inBackground, swallow } from "../error-log.ts";
import {
  isRpcError,
  messageOf,
  outsideError,
  RpcError,
  type ErrorDetails,
  type ErrorKind,
} from "../errors.ts";
import { Listeners } from "../events/listeners.ts";
import type { Channel, Clock } from "../host.ts";
import type * as Wire from "../protocol.d.ts";
import { byteLength } from "../text/shorten.ts";
import type { Handlers } from "./handlers.ts";
import { LineSplitter, MAX_LINE_BYTES } from "./lines.ts";

export const DEFAULT_TIMEOUT_MS = 5000;
const METHOD_NOT_FOUND_CODE = -32601;
const SERVER_ERROR_CODE = -32000;

export type Methods = Wire.Protocol["methods"];

/** How long a request may take, and whether the agent waits for it. */
export interface RequestOptions {
  timeoutMs?: number;
  /** Let the agent exit with the request unanswered. Set it whenever nothing awaits the result. */
  background?: boolean;
}

/** The `error` member of an answer. JSON-RPC itself does not promise `data`. */
interface WireError extends Omit<Wire.RpcError, "data"> {
  data?: ErrorDetails & { kind?: ErrorKind };
}

/** Any line: a request, a notification or an answer. */
interface Message {
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: WireError;
}

interface PendingRequest {
  resolve(result: unknown): void;
  reject(error: RpcError): void;
}

export class Connection {
  readonly handlers: Handlers;
  readonly clock: Clock;
  readonly #channel: Channel;
  readonly #lines = new LineSplitter();
  readonly #pending = new Map<Message["id"], PendingRequest>();
  readonly #closed = new Listeners<[]>();
  #nextId = 1;

  constructor(clock: Clock, channel: Channel, handlers: Handlers) {
    this.clock = clock;
    this.#channel = channel;
    this.handlers = handlers;
    inBackground("connection", this.#readUntilClosed());
  }

  get isOpen(): boolean {
    return this.#channel.isOpen();
  }

  /** Rejects with an `RpcError`. */
  request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    { timeoutMs = DEFAULT_TIMEOUT_MS, background = false }: RequestOptions = {},
  ): Promise<Methods[Method]["result"]> {
    const id = this.#nextId;
    this.#nextId += 1;
    let cancelTimer: (() => void) | undefined;
    return new Promise<Methods[Method]["result"]>((resolve, reject) => {
      this.#send({ id, method, params });
      this.#pending.set(id, { resolve, reject });
      const giveUp = () =>
        reject(new RpcError("timeout", `the pictl daemon did not answer ${method} in time`));
      cancelTimer = this.clock.after(timeoutMs, giveUp, { keepsAlive: !background });
    }).finally(() => {
      cancelTimer?.();
      this.#pending.delete(id);
    });
  }

  notify(method: keyof Methods, params: unknown): void {
    this.#send({ method, params });
  }

  /** `listener` is called once, whichever side closed. */
  onClose(listener: () => unknown): void {
    this.#closed.add(listener);
  }

  close(): void {
    this.#channel.close();
  }

  async #readUntilClosed(): Promise<void> {
    await this.#channel.read((text) => this.#onText(text)).catch(swallow("connection"));
    this.close();
    const error = new RpcError("disconnected", "lost the connection to the pictl daemon");
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#closed.emit();
  }

  #onText(text: string): void {
    try {
      for (const line of this.#lines.push(text)) this.#receive(JSON.parse(line) as Message);
    } catch {
      // An answer may have been lost with that line, and only a close tells both sides.
      swallow("connection")(outsideError("bad_line", "the daemon's line cannot be read"));
      this.close();
    }
  }

  #receive({ id, method, params, result, error }: Message): void {
    if (method === undefined) {
      const pending = this.#pending.get(id);
      if (error) pending?.reject(fromWire(error));
      else pending?.resolve(result);
    } else if (id === undefined) {
      this.handlers.deliver(method, params);
    } else {
      this.handlers
        .answer(method, params)
        .then((answer) => this.#send({ id, result: answer ?? null }))
        .catch((failure: unknown) => this.#send({ id, error: toWire(failure) }))
        .catch(() => this.close());
    }
  }

  #send(message: Message): void {
    if (!this.isOpen) throw new RpcError("unavailable", "the connection is closed");
    // The daemon cannot read half of a surrogate pair.
    const wellFormed = (_key: string, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value;
    const line = `${JSON.stringify({ jsonrpc: "2.0", ...message }, wellFormed)}\n`;
    if (byteLength(line) > MAX_LINE_BYTES) {
      throw new RpcError("too_large", "the message is over 8 MiB");
    }
    this.#channel.write(line);
  }
}

function fromWire({ message, data }: WireError): RpcError {
  return new RpcError(data?.kind ?? "other", message, data);
}

function toWire(error: unknown): WireError {
  const { kind, data, message } = isRpcError(error)
    ? error
    : new RpcError("other", messageOf(error));
  const code = kind === "method_not_found" ? METHOD_NOT_FOUND_CODE : SERVER_ERROR_CODE;
  return { code, message, data: { ...data, kind } };
}
