import { setTimeout as delay } from "node:timers/promises";
import { Listeners } from "../listeners.ts";
import { Connection, DEFAULT_TIMEOUT_MS, type Methods, type RequestOptions } from "./connection.ts";
import { isKind, RpcError } from "../errors.ts";
import { Handlers } from "./handlers.ts";

const FIRST_RETRY_MS = 50;
const SLOWEST_RETRY_MS = 5000;
/** A connection that lasted this long was no crash loop, so the next retry is quick again. */
const STEADY_MS = 1000;

export interface DialOptions extends RequestOptions {
  /** Spend the timeout waiting for an absent daemon to come up, instead of failing at once. */
  awaitStart?: boolean;
  /** The request is safe to repeat, so send it again whenever its connection is lost. */
  repeatable?: boolean;
}

/** The process's lasting connection to the daemon, which comes back by itself. */
export class Daemon extends Handlers {
  readonly #path: string;
  readonly #whenAbsent: () => void;
  readonly #connected = new Listeners<[]>();
  readonly #disconnected = new Listeners<[]>();
  #connection?: Connection;
  #dialling?: Promise<Connection>;
  #retry?: NodeJS.Timeout;
  #retryMs = FIRST_RETRY_MS;
  #stopped = false;

  /** `whenAbsent` is called each time that nobody listens at `path`. */
  constructor(path: string, whenAbsent: () => void) {
    super();
    this.#path = path;
    this.#whenAbsent = whenAbsent;
  }

  get connected(): boolean {
    return this.#connection !== undefined;
  }

  /** Starts connecting, and keeps at it until `stop`. */
  start(): void {
    this.#dial().catch(() => undefined);
  }

  stop(): void {
    this.#stopped = true;
    this.forgetHandlers();
    clearTimeout(this.#retry);
    this.#connection?.close();
  }

  /** Rejects with an `RpcError`. Unless it is `repeatable`, a request is sent at most once. */
  async request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    options: DialOptions = {},
  ): Promise<Methods[Method]["result"]> {
    const deadline = deadlineOf(options);
    const attempt = async () => {
      const connection = this.#connection ?? (await persist(() => this.#dial(), deadline, options));
      const timeoutMs = Math.max(1, deadline - performance.now());
      return connection.request(method, params, { ...options, timeoutMs });
    };
    // One repeat is not enough: a daemon that is dying still takes connections for a moment.
    const repeat = async (lost: unknown): ReturnType<typeof attempt> => {
      if (!isKind(lost, "disconnected") || performance.now() >= deadline) throw lost;
      await delay(FIRST_RETRY_MS, undefined, { ref: !options.background });
      // `unavailable` would say that it was never sent.
      return attempt().catch((error: unknown) =>
        repeat(isKind(error, "unavailable") ? lost : error),
      );
    };
    return options.repeatable ? attempt().catch(repeat) : attempt();
  }

  /** A connection of the caller's own, to close when done. Its subscriptions end with it. */
  open(options: DialOptions = {}): Promise<Connection> {
    return persist(() => this.#connect(new Handlers()), deadlineOf(options), options);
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

  #dial(): Promise<Connection> {
    this.#dialling ??= this.#connect(this).then(
      (connection) => this.#adopt(connection),
      (error: unknown) => {
        this.#retryLater();
        throw error;
      },
    );
    return this.#dialling;
  }

  async #connect(handlers: Handlers): Promise<Connection> {
    if (this.#stopped) throw new RpcError("unavailable", "the pictl extension was unloaded");
    try {
      return await Connection.open(this.#path, handlers);
    } catch (error) {
      const { code = "failed" } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" || code === "ECONNREFUSED") this.#whenAbsent();
      throw new RpcError("unavailable", `cannot reach the pictl daemon (${code})`);
    }
  }

  #adopt(connection: Connection): Connection {
    const openedAt = performance.now();
    connection.onClose(() => {
      this.#connection = undefined;
      if (performance.now() - openedAt > STEADY_MS) this.#retryMs = FIRST_RETRY_MS;
      this.#retryLater();
      this.#disconnected.emit();
    });
    this.#connection = connection;
    if (this.#stopped) connection.close();
    else this.#connected.emit();
    return connection;
  }

  #retryLater(): void {
    this.#dialling = undefined;
    clearTimeout(this.#retry);
    if (this.#stopped) return;
    // Spread out, so that all the Pis that lost one daemon do not act at the same instant.
    const wait = this.#retryMs * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => this.start(), wait).unref();
    this.#retryMs = Math.min(this.#retryMs * 2, SLOWEST_RETRY_MS);
  }
}

function deadlineOf({ timeoutMs = DEFAULT_TIMEOUT_MS }: DialOptions): number {
  return performance.now() + timeoutMs;
}

async function persist(
  connect: () => Promise<Connection>,
  deadline: number,
  { awaitStart, background }: DialOptions,
): Promise<Connection> {
  for (;;) {
    try {
      return await connect();
    } catch (error) {
      if (!awaitStart || performance.now() + FIRST_RETRY_MS >= deadline) throw error;
      await delay(FIRST_RETRY_MS, undefined, { ref: !background });
    }
  }
}
