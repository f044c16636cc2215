import { logUnlessExpected } from "../error-log.ts";
import { RpcError } from "../errors.ts";
import { Listeners } from "../events/listeners.ts";
import type { Protocol } from "../protocol.d.ts";

type Notifications = Protocol["notifications"];
type Callbacks = Protocol["callbacks"];
type Params<Method extends keyof Callbacks> = Callbacks[Method]["params"];
type Result<Method extends keyof Callbacks> = Callbacks[Method]["result"];

/** What to do with the messages that the daemon sends by itself: notifications and requests. */
export class Handlers {
  readonly #notificationListeners = new Listeners<[name: string, params: unknown]>();
  readonly #requestHandlers = new Map<string, (params: never) => unknown>();

  /** Returns a function that removes the listener. */
  onNotification<Name extends keyof Notifications>(
    name: Name,
    listener: (params: Notifications[Name]) => unknown,
  ): () => void {
    return this.#notificationListeners.add(
      (received, params) => received === name && listener(params as Notifications[Name]),
    );
  }

  /** Sets the one handler of `method`. To refuse, throw an `RpcError`. */
  onRequest<Method extends keyof Callbacks>(
    method: Method,
    handler: (params: Params<Method>) => Result<Method> | Promise<Result<Method>>,
  ): void {
    this.#requestHandlers.set(method, handler);
  }

  forgetHandlers(): void {
    this.#notificationListeners.clear();
    this.#requestHandlers.clear();
  }

  deliver(name: string, params: unknown): void {
    this.#notificationListeners.emit(name, params);
  }

  async answer(method: string, params: unknown): Promise<unknown> {
    const handler = this.#requestHandlers.get(method);
    if (!handler) throw new RpcError("method_not_found", `its plugin does not answer ${method}`);
    try {
      return await handler(params as never);
    } catch (error) {
      logUnlessExpected(method, error);
      throw error;
    }
  }
}
