// One JSON-RPC 2.0 connection, with requests going both ways. It never keeps Node alive by itself.

import { createConnection, type Socket } from "node:net";
import {
  isRpcError,
  messageOf,
  RpcError,
  type ErrorDetails,
  type ErrorKind,
} from "../../runtime/errors.ts";
import { Listeners } from "../listeners.ts";
import type * as Wire from "../../runtime/protocol.d.ts";
import { Handlers } from "./handlers.ts";
import { LineSplitter, MAX_LINE_BYTES } from "./lines.ts";

export const DEFAULT_TIMEOUT_MS = 5000;
/** Unsent bytes keep Node alive, so a daemon that stops reading loses the connection. */
const WRITE_TIMEOUT_MS = 2000;
const METHOD_NOT_FOUND_CODE = -32601;
const SERVER_ERROR_CODE = -32000;

export type Methods = Wire.Protocol["methods"];

/** How long a request may take, and whether Pi waits for it. */
export interface RequestOptions {
  timeoutMs?: number;
  /** Let Pi exit with the request unanswered. Set it whenever nothing awaits the result. */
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
  readonly #socket: Socket;
  readonly #pending = new Map<Message["id"], PendingRequest>();
  readonly #closed = new Listeners<[]>();
  #nextId = 1;
  #writeTimer?: NodeJS.Timeout;

  /** Rejects with the system's error when nobody listens at `path`. */
  static open(path: string, handlers = new Handlers()): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const socket = createConnection(path).unref();
      // This listener stays, because Node throws without one. `close` follows any later error.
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
      clearTimeout(this.#writeTimer);
      this.#writeTimer = undefined;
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
    const id = this.#nextId;
    this.#nextId += 1;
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

  notify(method: keyof Methods, params: unknown): void {
    this.#send({ method, params });
  }

  /** `listener` is called once, whichever side closed. */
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
      this.#writeTimer ??= setTimeout(() => this.close(), WRITE_TIMEOUT_MS).unref();
    }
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
