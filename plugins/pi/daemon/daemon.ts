import { setTimeout as delay } from "node:timers/promises";
import { isKind, RpcError, succeeds } from "../../runtime/errors.ts";
import { Listeners } from "../listeners.ts";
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

/** How hard to try with a request. The common ones are named in `policies.ts`. */
export interface RequestPolicy extends RequestOptions {
  /** Spend the timeout waiting for an absent daemon to come up, instead of failing at once. */
  awaitStart?: boolean;
  /** The request is safe to repeat, so send it again whenever its connection is lost. */
  repeatable?: boolean;
}

/** The connection to the daemon that the whole process shares. It reconnects by itself. */
export class Daemon extends Handlers {
  readonly #path: string;
  readonly #onAbsent: () => void;
  readonly #connected = new Listeners<[]>();
  readonly #disconnected = new Listeners<[]>();
  #connection?: Connection;
  #connecting?: Promise<Connection>;
  #retryTimer?: NodeJS.Timeout;
  #retryIntervalMs = MIN_RETRY_INTERVAL_MS;
  #isStopped = false;

  /** `onAbsent` is called each time that nobody listens at `path`. */
  constructor(path: string, onAbsent: () => void) {
    super();
    this.#path = path;
    this.#onAbsent = onAbsent;
  }

  get connected(): boolean {
    return this.#connection !== undefined;
  }

  /** Starts connecting, and reconnects until `stop`. */
  start(): void {
    this.#connectShared().catch(() => undefined);
  }

  stop(): void {
    this.#isStopped = true;
    this.forgetHandlers();
    clearTimeout(this.#retryTimer);
    this.#connection?.close();
  }

  /** Rejects with an `RpcError`. Unless it is `repeatable`, a request is sent at most once. */
  async request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    policy: RequestPolicy = {},
  ): Promise<Methods[Method]["result"]> {
    const deadline = deadlineOf(policy);
    let failure: unknown;
    // One repeat is not enough: a daemon that is dying still takes connections for a moment.
    for (;;) {
      try {
        const connection =
          this.#connection ?? (await connectBy(deadline, policy, () => this.#connectShared()));
        const timeoutMs = Math.max(1, deadline - performance.now());
        const options = { ...policy, timeoutMs };
        return await (COMMANDS.has(method)
          ? requestChange(connection, method, params, options)
          : connection.request(method, params, options));
      } catch (error) {
        // After a first try, `unavailable` would wrongly say that the request was never sent.
        if (failure === undefined || !isKind(error, "unavailable")) failure = error;
      }
      const mayRepeat = policy.repeatable && isKind(failure, "disconnected");
      // A dead daemon's connection refuses requests for a moment before it is known to be closed.
      const mayStillSend = policy.awaitStart && isKind(failure, "unavailable");
      if (!(mayRepeat || mayStillSend) || performance.now() >= deadline) throw failure;
      await delay(MIN_RETRY_INTERVAL_MS, undefined, { ref: !policy.background });
    }
  }

  /** Sends a request that gets no answer. Without a connection it is dropped. */
  notify<Method extends keyof Methods>(method: Method, params: Methods[Method]["params"]): void {
    succeeds(() => this.#connection?.notify(method, params));
  }

  /** A connection of the caller's own, to close when done. Its subscriptions end with it. */
  open(policy: RequestPolicy = {}): Promise<Connection> {
    return connectBy(deadlineOf(policy), policy, () => this.#connect(new Handlers()));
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
    if (this.#isStopped) throw new RpcError("unavailable", "the pictl extension was unloaded");
    try {
      return await Connection.open(this.#path, handlers);
    } catch (error) {
      const { code = "failed" } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" || code === "ECONNREFUSED") this.#onAbsent();
      throw new RpcError("unavailable", `cannot reach the pictl daemon (${code})`);
    }
  }

  #useAsShared(connection: Connection): Connection {
    const openedAt = performance.now();
    connection.onClose(() => {
      this.#connection = undefined;
      if (performance.now() - openedAt > STABLE_AFTER_MS) {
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
    clearTimeout(this.#retryTimer);
    if (this.#isStopped) return;
    // Spread out, so that all the Pis that lost one daemon do not act at the same instant.
    const delayMs = this.#retryIntervalMs * (0.5 + Math.random() / 2);
    this.#retryTimer = setTimeout(() => this.start(), delayMs).unref();
    this.#retryIntervalMs = Math.min(this.#retryIntervalMs * 2, MAX_RETRY_INTERVAL_MS);
  }
}

function deadlineOf({ timeoutMs = DEFAULT_TIMEOUT_MS }: RequestPolicy): number {
  return performance.now() + timeoutMs;
}

/** Calls `connect`, and again until the deadline if the policy waits for a daemon to start. */
async function connectBy(
  deadline: number,
  { awaitStart, background }: RequestPolicy,
  connect: () => Promise<Connection>,
): Promise<Connection> {
  for (;;) {
    try {
      return await connect();
    } catch (error) {
      if (!awaitStart || performance.now() + MIN_RETRY_INTERVAL_MS >= deadline) throw error;
      await delay(MIN_RETRY_INTERVAL_MS, undefined, { ref: !background });
    }
  }
}
