// The connection to the daemon that a whole agent shares. It reconnects by itself.

import { inBackground, swallow } from "../error-log.ts";
import { causeOf, isKind, RpcError, succeeds } from "../errors.ts";
import { Listeners } from "../events/listeners.ts";
import { sleep, type AgentHost } from "../host.ts";
import { Connection, DEFAULT_TIMEOUT_MS, type Methods, type RequestOptions } from "./connection.ts";
import { Handlers } from "./handlers.ts";
import { requestChange } from "./silence.ts";

const MIN_RETRY_INTERVAL_MS = 50;
const MAX_RETRY_INTERVAL_MS = 5000;
/** A connection that lasted this long was no crash loop, so the next retry is quick again. */
const STABLE_AFTER_MS = 1000;
/** What a person asks for, and would not expect to happen after being told that it had failed. */
const COMMANDS = new Set<keyof Methods>([
  "actions.run",
  "instances.answer",
  "instances.close",
  "instances.interrupt",
  "instances.jump",
  "instances.press",
  "instances.rename",
  "instances.send",
  "instances.take_back",
  "sessions.clean",
  "sessions.paging",
]);

/** How hard to try with a request. The common policies are named in `policies.ts`. */
export interface RequestPolicy extends RequestOptions {
  /** Spend the timeout waiting for an absent daemon to come up, instead of failing at once. */
  awaitStart?: boolean;
  /** The request is safe to repeat, so send it again whenever its connection is lost. */
  repeatable?: boolean;
}

export class Daemon extends Handlers {
  readonly #host: AgentHost;
  readonly #path: string;
  readonly #onAbsent: () => unknown;
  readonly #connected = new Listeners<[]>();
  readonly #disconnected = new Listeners<[]>();
  #connection?: Connection;
  #connecting?: Promise<Connection>;
  #cancelRetry?: () => void;
  #retryIntervalMs = MIN_RETRY_INTERVAL_MS;
  #isStopped = false;

  /** `onAbsent` is called each time that nobody listens at `path`. */
  constructor(host: AgentHost, path: string, onAbsent: () => unknown) {
    super();
    this.#host = host;
    this.#path = path;
    this.#onAbsent = onAbsent;
  }

  get connected(): boolean {
    return this.#connection !== undefined;
  }

  /** Starts connecting. A failure is only tried again, until `stop`. */
  start(): void {
    this.#connectShared().catch(() => undefined);
  }

  stop(): void {
    this.#isStopped = true;
    this.forgetHandlers();
    this.#cancelRetry?.();
    this.#connection?.close();
  }

  /** Rejects with an `RpcError`. Unless it is `repeatable`, a request is sent at most once. */
  request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    policy: RequestPolicy = {},
  ): Promise<Methods[Method]["result"]> {
    return this.#keepTrying(policy, async (deadline) => {
      const connection = this.#connection ?? (await this.#connectShared());
      const options = { ...policy, timeoutMs: Math.max(1, deadline - this.#host.now()) };
      return COMMANDS.has(method)
        ? requestChange(connection, method, params, options)
        : connection.request(method, params, options);
    });
  }

  /** Sends a request that gets no answer. Returns false if it was dropped, for want of a connection. */
  notify<Method extends keyof Methods>(method: Method, params: Methods[Method]["params"]): boolean {
    return this.connected && succeeds(() => this.#connection?.notify(method, params));
  }

  /** A connection of the caller's own, to close when done. Its subscriptions end with it. */
  open(policy: RequestPolicy = {}): Promise<Connection> {
    return this.#keepTrying(policy, () => this.#connect(new Handlers()));
  }

  /** Not called for a connection that is already there, as after a reload: see `connected`. */
  onConnect(listener: () => unknown): () => void {
    return this.#connected.add(listener);
  }

  onDisconnect(listener: () => unknown): () => void {
    return this.#disconnected.add(listener);
  }

  override forgetHandlers(): void {
    super.forgetHandlers();
    this.#connected.clear();
    this.#disconnected.clear();
  }

  async #keepTrying<T>(policy: RequestPolicy, once: (deadline: number) => Promise<T>): Promise<T> {
    const deadline = this.#host.now() + (policy.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    let failure: unknown;
    // One repeat is not enough: a daemon that is dying still takes connections for a moment.
    for (;;) {
      try {
        return await once(deadline);
      } catch (error) {
        // After a first try, `unavailable` would wrongly say that the request was never sent.
        if (failure === undefined || !isKind(error, "unavailable")) failure = error;
      }
      const mayRepeat = policy.repeatable && isKind(failure, "disconnected");
      const mayStillSend = policy.awaitStart && isKind(failure, "unavailable");
      const isTooLate = this.#host.now() + MIN_RETRY_INTERVAL_MS >= deadline;
      if (!(mayRepeat || mayStillSend) || isTooLate) throw failure;
      await sleep(this.#host, MIN_RETRY_INTERVAL_MS, { keepsAlive: !policy.background });
    }
  }

  #connectShared(): Promise<Connection> {
    this.#connecting ??= this.#connect(this).then(
      (connection) => this.#useAsShared(connection),
      (error: unknown) => {
        this.#retryLater();
        throw error;
      },
    );
    return this.#connecting;
  }

  async #connect(handlers: Handlers): Promise<Connection> {
    if (this.#isStopped) throw new RpcError("unavailable", "the pictl plugin was unloaded");
    try {
      return new Connection(this.#host, await this.#host.connect(this.#path), handlers);
    } catch (error) {
      const code = causeOf(error) ?? "failed";
      const isAbsent = code === "ENOENT" || code === "ECONNREFUSED";
      if (isAbsent) inBackground("daemon start", this.#onAbsent());
      else swallow("connect")(error);
      throw new RpcError("unavailable", `cannot reach the pictl daemon (${code})`);
    }
  }

  #useAsShared(connection: Connection): Connection {
    const openedAt = this.#host.now();
    connection.onClose(() => {
      this.#connection = undefined;
      if (this.#host.now() - openedAt > STABLE_AFTER_MS) {
        this.#retryIntervalMs = MIN_RETRY_INTERVAL_MS;
      }
      this.#retryLater();
      this.#disconnected.emit();
    });
    this.#connection = connection;
    if (this.#isStopped) connection.close();
    else this.#connected.emit();
    return connection;
  }

  #retryLater(): void {
    this.#connecting = undefined;
    this.#cancelRetry?.();
    if (this.#isStopped) return;
    // Spread out, so that all the agents that lost one daemon do not act at the same instant.
    const delayMs = this.#retryIntervalMs * (0.5 + Math.random() / 2);
    this.#cancelRetry = this.#host.after(delayMs, () => this.start());
    this.#retryIntervalMs = Math.min(this.#retryIntervalMs * 2, MAX_RETRY_INTERVAL_MS);
  }
}
