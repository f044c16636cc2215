// One JSON-RPC 2.0 connection, with requests going both ways. It never keeps Node alive by itself.

import { createConnection, type Socket } from "node:net";
import { Listeners } from "../listeners.ts";
import type { Protocol } from "../protocol.d.ts";
import { fromWire, RpcError, toWire, type WireError } from "../errors.ts";
import { Handlers } from "./handlers.ts";
import { LineSplitter, MAX_LINE_BYTES } from "./lines.ts";

export const DEFAULT_TIMEOUT_MS = 5000;
/** Unsent bytes keep Node alive, so a daemon that stops reading loses the connection. */
const STALLED_WRITE_MS = 2000;

export type Methods = Protocol["methods"];

export interface RequestOptions {
  timeoutMs?: number;
  /** Let Pi exit with the request unanswered. Set it whenever nothing awaits the result. */
  background?: boolean;
}

interface Message {
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: WireError;
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: RpcError): void;
}

export class Connection {
  readonly handlers: Handlers;
  readonly #socket: Socket;
  readonly #pending = new Map<Message["id"], Pending>();
  readonly #closed = new Listeners<[]>();
  #nextId = 1;
  #stalled?: NodeJS.Timeout;

  /** Rejects with the system's error when nobody listens at `path`. */
  static open(path: string, handlers = new Handlers()): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const socket = createConnection(path).unref();
      // Stays on as the listener that Node demands; later errors are followed by `close`.
      socket.on("error", reject);
      socket.once("connect", () => resolve(new Connection(socket, handlers)));
    });
  }

  private constructor(socket: Socket, handlers: Handlers) {
    this.#socket = socket;
    this.handlers = handlers;
    const lines = new LineSplitter();
    socket.on("data", (chunk: Buffer) => {
      try {
        for (const line of lines.push(chunk)) this.#receive(JSON.parse(line) as Message);
      } catch {
        // An answer may have been lost with that line, and only a close tells both sides.
        this.close();
      }
    });
    socket.on("drain", () => {
      clearTimeout(this.#stalled);
      this.#stalled = undefined;
    });
    socket.on("close", () => {
      const error = new RpcError("disconnected", "lost the connection to the pictl daemon");
      for (const pending of this.#pending.values()) pending.reject(error);
      this.#closed.emit();
    });
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  /** Rejects with an `RpcError`. */
  request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    { timeoutMs = DEFAULT_TIMEOUT_MS, background = false }: RequestOptions = {},
  ): Promise<Methods[Method]["result"]> {
    const id = this.#nextId++;
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Methods[Method]["result"]>((resolve, reject) => {
      this.#send({ id, method, params });
      this.#pending.set(id, { resolve, reject });
      timer = setTimeout(() => {
        reject(new RpcError("timeout", `the pictl daemon did not answer ${method} in time`));
      }, timeoutMs);
      if (background) timer.unref();
    }).finally(() => {
      clearTimeout(timer);
      this.#pending.delete(id);
    });
  }

  /** Called once, whichever side closed. */
  onClose(listener: () => unknown): void {
    this.#closed.add(listener);
  }

  close(): void {
    this.#socket.destroy();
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
    if (!this.#socket.writable) throw new RpcError("unavailable", "the connection is closed");
    const line = `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
    if (Buffer.byteLength(line) > MAX_LINE_BYTES) {
      throw new RpcError("too_large", "the message is over 8 MiB");
    }
    if (!this.#socket.write(line)) {
      this.#stalled ??= setTimeout(() => this.close(), STALLED_WRITE_MS).unref();
    }
  }
}
