// Joins a connection of Codex's terminal to a server of its own, and sees all that passes.
//
// The server speaks on its standard input and output. So nothing else can reach it, and it ends with this process.

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { WebSocket } from "ws";
import { attempt, inBackground } from "../../runtime/error-log.ts";
import { messageOf } from "../../runtime/errors.ts";
import { parseJson } from "../../runtime/text/json.ts";
import type { Message, Opened, RequestId } from "../api.d.ts";
import { narrowerThan, type Permissions, type Shares } from "./arguments.ts";

const OPENING = ["thread/start", "thread/resume", "thread/fork"];
const INTERNAL_ERROR = -32603;
const SHUTDOWN_MS = 3000;
const KEPT_ERROR_LENGTH = 2000;

interface Setting extends Omit<Shares, "terminal"> {
  env: NodeJS.ProcessEnv;
  /** Empty outside a linked worktree. */
  mainCheckout: string;
}

export interface Watcher {
  /** The terminal is about to resume a thread, and does so only once this has resolved. */
  beforeResume(relay: Relay, threadId: string): Promise<void>;
  /** The terminal has opened a thread, with the request `method`. */
  onOpened(relay: Relay, opened: Opened, method: string): void;
  /** Returns whether the server's message is for us, and so not for the terminal. */
  onMessage(relay: Relay, message: Message): boolean;
  /** `errorOutput` is the end of what the server has printed. */
  onEnd(relay: Relay, errorOutput: string): void;
}

export class Relay {
  readonly #terminal: WebSocket;
  readonly #server: ChildProcess;
  readonly #watcher: Watcher;
  /** The method of each request of the terminal's that opens a thread, until it is answered. */
  readonly #opening = new Map<RequestId | undefined, string>();
  readonly #ended: Promise<void>;
  readonly #mainCheckout: string;
  readonly #onResume: Permissions;
  #hasOpened = false;

  constructor(terminal: WebSocket, setting: Setting, watcher: Watcher) {
    this.#terminal = terminal;
    this.#watcher = watcher;
    this.#onResume = setting.onResume;
    this.#mainCheckout = setting.mainCheckout;
    const { env } = setting;
    // In a session of its own, it gets no Ctrl+C that is meant for the user's editor.
    const server = spawn("codex", ["app-server", ...setting.server], { env, detached: true });
    this.#server = server;

    let unfinished = "";
    server.stdout.setEncoding("utf8").on("data", (text: string) => {
      const [first = "", ...others] = text.split("\n");
      const lines = [unfinished + first, ...others];
      unfinished = lines.pop() ?? "";
      for (const line of lines) this.#fromServer(line);
    });
    let errorOutput = "";
    server.stderr.setEncoding("utf8").on("data", (text: string) => {
      errorOutput = (errorOutput + text).slice(-KEPT_ERROR_LENGTH);
    });
    const end = () => {
      watcher.onEnd(this, errorOutput);
      terminal.terminate();
    };
    this.#ended = once(server, "exit").then(end, end);
    // `exit` and `close` follow these errors.
    server.stdin.on("error", () => undefined);
    terminal.on("error", () => undefined);
    terminal.on("message", (data) => inBackground("relay", this.#fromTerminal(data.toString())));
    terminal.on("close", () => server.stdin.end());
  }

  /** Resolves once the server has ended. It ends its commands first. */
  async end(): Promise<void> {
    this.#server.stdin?.end();
    // From npm, `codex` is a script with the server as its child, so the whole group has to go.
    const kill = () => process.kill(-Number(this.#server.pid), "SIGKILL");
    const timer = setTimeout(() => attempt("server's end", kill), SHUTDOWN_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  toServer(message: Message): void {
    this.#server.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  toTerminal(message: Message): void {
    this.#terminal.send(JSON.stringify(message));
  }

  async #fromTerminal(line: string): Promise<void> {
    const message = (parseJson(line) ?? {}) as Message;
    const { id, method = "", params } = message;
    if (!OPENING.includes(method)) {
      this.#server.stdin?.write(`${line}\n`);
      return;
    }
    this.#opening.set(id, method);
    const asked = params as Permissions & { threadId: string };
    // The terminal has not seen those flags, so for `/new` it asks for what its settings allow.
    const given = this.#hasOpened ? narrowerThan(asked, this.#onResume) : this.#onResume;
    const opening = { ...asked, ...given };
    try {
      if (method === "thread/resume") await this.#watcher.beforeResume(this, opening.threadId);
      this.toServer({ ...message, params: opening });
    } catch (error) {
      this.toTerminal({ id, error: { code: INTERNAL_ERROR, message: messageOf(error) } });
    }
  }

  /** By hand, a worktree is trusted as its main checkout is. A terminal with `--remote` cannot tell, and would ask for each. */
  #withTrust(message: Message): string | undefined {
    const settings = message.result as { config?: { projects?: Record<string, unknown> } } | null;
    const projects = settings?.config?.projects;
    if (!projects?.[this.#mainCheckout]) return undefined;
    projects[process.cwd()] ??= projects[this.#mainCheckout];
    return JSON.stringify(message);
  }

  /** A fault of ours must not keep a message from the terminal. */
  #fromServer(line: string): void {
    const message = parseJson(line) as Message | undefined;
    if (!message) return;
    const isOurs = attempt("message", () => this.#watcher.onMessage(this, message));
    if (!isOurs) this.#terminal.send(this.#withTrust(message) ?? line);
    const method = message.method === undefined && this.#opening.get(message.id);
    if (!method) return;
    this.#opening.delete(message.id);
    const opened = message.result as Opened | undefined;
    if (!opened) return;
    this.#hasOpened = true;
    attempt(method, () => this.#watcher.onOpened(this, opened, method));
  }
}
