// JSON-RPC with one of Codex's app-servers, over a connection that may be the terminal's own.

import { isKind, RpcError } from "../runtime/errors.ts";
import type { Clock } from "../runtime/host.ts";
import type { Message, RequestId } from "./api.d.ts";

/** Keeps our requests apart from the terminal's. */
const ID_PREFIX = "pictl-";
const REQUEST_TIMEOUT_MS = 30_000;
/** A server that has said nothing for this long is asked something, to see that it still answers. */
const QUIET_MS = 7000;
/** It has hung if it has had this long to answer, and has been silent for about as long as a record stays fresh. */
const LEAST_TO_ANSWER_MS = 4000;
const HUNG_AFTER_MS = 14_000;

export class Server {
  readonly #clock: Clock;
  readonly #send: (message: Message) => void;
  readonly #awaited = new Map<RequestId, (answer: Message) => void>();
  #count = 0;
  #heardAt: number;
  /** When it was asked whether it answers, if it has said nothing since. */
  #askedAt?: number;
  #hasEnded = false;

  constructor(clock: Clock, send: (message: Message) => void) {
    this.#clock = clock;
    this.#send = send;
    this.#heardAt = clock.now();
  }

  /** Call with each message of the server's. Returns whether it was the answer to a request of ours. */
  receive(message: Message): boolean {
    this.#heardAt = this.#clock.now();
    this.#askedAt = undefined;
    const { id, method } = message;
    if (method !== undefined || typeof id !== "string" || !id.startsWith(ID_PREFIX)) return false;
    this.#awaited.get(id)?.(message);
    return true;
  }

  request<Result>(method: string, params: object): Promise<Result> {
    this.#count += 1;
    const id = `${ID_PREFIX}${this.#count}`;
    return new Promise((resolve, reject) => {
      const cancel = this.#clock.after(REQUEST_TIMEOUT_MS, () => {
        this.#awaited.delete(id);
        reject(new RpcError("timeout", "Codex has not answered, but may still do it"));
      });
      this.#awaited.set(id, ({ result, error }) => {
        cancel();
        this.#awaited.delete(id);
        if (error) reject(new RpcError("refused", `Codex refused: ${error.message}`));
        else resolve(result as Result);
      });
      this.#send({ id, method, params });
    });
  }

  /** Answers a request of the server's. It says nothing to an answer that comes second. */
  respond(id: RequestId, result: object): void {
    this.#send({ id, result });
  }

  /** Call when the connection has closed. */
  end(): void {
    this.#hasEnded = true;
    for (const settle of this.#awaited.values()) settle({ error: { message: "it has ended" } });
  }

  /** Why what the server last said may no longer be true. Call it at least with each heartbeat. */
  fault(): string | undefined {
    if (this.#hasEnded) return "its server has ended; quit it, and resume the conversation";
    const now = this.#clock.now();
    if (this.#askedAt === undefined && now - this.#heardAt > QUIET_MS) {
      this.#askedAt = now;
      // Any answer will do.
      this.request("thread/loaded/list", { limit: 1 }).catch(() => undefined);
    }
    const isLate = now - (this.#askedAt ?? now) > LEAST_TO_ANSWER_MS;
    const isHung = isLate && now - this.#heardAt > HUNG_AFTER_MS;
    return isHung ? "its server has stopped responding" : undefined;
  }
}

/** For a `catch`: ignores the server's refusal, and throws any other error, such as a time-out. */
export function ifRefused(error: unknown): undefined {
  if (!isKind(error, "refused")) throw error;
  return undefined;
}
