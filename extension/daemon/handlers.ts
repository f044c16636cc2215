import { Listeners } from "../listeners.ts";
import type { Protocol } from "../protocol.d.ts";
import { RpcError } from "../errors.ts";

type Notifications = Protocol["notifications"];
type Callbacks = Protocol["callbacks"];
type Member<Call, Key extends string> = Call extends Record<Key, infer Value> ? Value : never;

/** What to do with the messages that the daemon sends unasked. */
export class Handlers {
  readonly #notified = new Listeners<[name: string, params: unknown]>();
  readonly #answerers = new Map<string, (params: never) => unknown>();

  /** Returns a function that removes the listener. */
  onNotification<Name extends keyof Notifications>(
    name: Name,
    listener: (params: Notifications[Name]) => unknown,
  ): () => void {
    return this.#notified.add(
      (received, params) => received === name && listener(params as Notifications[Name]),
    );
  }

  /** Sets the one handler of `method`. To refuse, throw an `RpcError`. */
  onRequest<Method extends keyof Callbacks>(
    method: Method,
    handler: (
      params: Member<Callbacks[Method], "params">,
    ) => Member<Callbacks[Method], "result"> | Promise<Member<Callbacks[Method], "result">>,
  ): void {
    this.#answerers.set(method, handler);
  }

  forgetHandlers(): void {
    this.#notified.clear();
    this.#answerers.clear();
  }

  deliver(name: string, params: unknown): void {
    this.#notified.emit(name, params);
  }

  async answer(method: string, params: unknown): Promise<unknown> {
    const answerer = this.#answerers.get(method);
    if (!answerer) throw new RpcError("method_not_found", `this Pi does not answer ${method}`);
    return await answerer(params as never);
  }
}
