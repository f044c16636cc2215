// One background agent's process. Its parent is the RPC host.

import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import type { Writable } from "node:stream";
import { nodeHost } from "../../node/host.ts";
import { LineSplitter } from "../../runtime/daemon/lines.ts";
import { attempt } from "../../runtime/error-log.ts";
import { RpcError } from "../../runtime/errors.ts";
import { ChangeSignal } from "../../runtime/events/change-signal.ts";
import type { AgentWork, Question } from "../../runtime/protocol.d.ts";
import { NO, YES } from "../../runtime/status/dialogs.ts";
import { parseJson } from "../../runtime/text/json.ts";
import { piCommand } from "../api/command-line.ts";
import { KEY_VARIABLE, type ApiKey } from "../private/api-key.ts";
import { environmentFor, newWindowId } from "./ids.ts";
import { STATE_KEY, type BackgroundState } from "./state.ts";

const START_TIMEOUT_MS = 60_000;
/** An agent ends itself well within this time, unless it hangs. */
const KILL_AFTER_MS = 5000;
const KEY_DESCRIPTOR = 3;
/** A viewer may learn of a dialog from the agent just before we read of it. */
const QUESTION_WAIT_MS = 500;
const MAX_ERROR_LENGTH = 2000;
const DIALOG_METHODS = ["confirm", "select", "input", "editor"];

/** What is used of a line of Pi's RPC output. */
interface Output {
  type?: string;
  id?: string;
  method?: string;
  title?: string;
  message?: string;
  options?: string[];
  timeout?: number;
  notifyType?: string;
  statusKey?: string;
  statusText?: string;
  success?: boolean;
  error?: string;
}

interface RpcDialog extends Question {
  isConfirm: boolean;
  expiresAt: number;
}

/** How an agent's Pi is started. */
export interface AgentStart {
  cwd: string;
  options: string[];
  /** The window that starts it. Absent for the owner. */
  parent?: string;
  apiKey?: ApiKey;
  /** The task that it has as its own. */
  work?: AgentWork;
  /** What differs from the parent's variables. */
  variables?: NodeJS.ProcessEnv;
}

export interface AgentListener {
  onStateChange(): void;
  onExit(): void;
}

export class AgentProcess {
  readonly id = newWindowId();
  state: BackgroundState = "working";
  readonly #listener: AgentListener;
  readonly #exit = Promise.withResolvers<undefined>();
  readonly #process: ChildProcessWithoutNullStreams;
  /** Resolves to why the agent did not start, or to nothing if it did. */
  readonly #startFailure = Promise.withResolvers<string | undefined>();
  readonly #dialogOpened = new ChangeSignal(nodeHost);
  #dialogs: RpcDialog[] = [];
  #task = "";
  #lastError = "";
  #hasJoinedProfile = false;

  constructor(
    { cwd, options, parent, apiKey, work, variables }: AgentStart,
    listener: AgentListener,
  ) {
    this.#listener = listener;
    const [program = "pi", ...script] = piCommand();
    const env = { ...process.env, ...variables, ...environmentFor({ id: this.id, parent, work }) };
    if (apiKey) env[KEY_VARIABLE] = String(KEY_DESCRIPTOR);
    // It is detached, so that the terminal's Ctrl+Z does not reach it. It ends when its input does.
    const child = spawn(program, [...script, "--mode", "rpc", ...options], {
      cwd,
      env,
      detached: true,
      stdio: ["pipe", "pipe", "pipe", apiKey ? "pipe" : "ignore"],
    }) as ChildProcessWithoutNullStreams;
    this.#process = child;
    const keyPipe = child.stdio[KEY_DESCRIPTOR] as Writable | null;
    keyPipe?.on("error", () => undefined).end(JSON.stringify(apiKey));

    const onExit = () => {
      listener.onExit();
      this.#exit.resolve(undefined);
    };
    const onEnd = (cause?: Error) => {
      onExit();
      this.#startFailure.resolve(cause?.message ?? (this.#lastError.trim() || "its Pi ended"));
    };
    child.on("error", onEnd);
    // Something that it started may keep its output open.
    child.on("exit", onExit);
    child.on("close", () => onEnd());
    child.stdin.on("error", () => undefined);
    child.stderr.on("data", (chunk: Buffer) => {
      this.#lastError = (this.#lastError + chunk.toString()).slice(-MAX_ERROR_LENGTH);
    });
    this.#readOutput();
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      // The pipes of the standalone Pi lack this method.
      (handle as Partial<Socket>).unref?.();
    }
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** Resolves when the agent has joined its profile and taken its task. */
  async start(task: string): Promise<void> {
    this.#task = task;
    this.#write({ type: "get_state", id: "ready" });
    const giveUp = () => this.#startFailure.resolve("its Pi took too long");
    const timer = setTimeout(giveUp, START_TIMEOUT_MS);
    const failure = await this.#startFailure.promise;
    clearTimeout(timer);
    if (failure === undefined) return;
    this.stop();
    throw new Error(`The agent was not started: ${failure}`);
  }

  stop(): void {
    this.#process.stdin.end();
    setTimeout(() => this.#process.kill("SIGKILL"), KILL_AFTER_MS).unref();
  }

  get exited(): Promise<undefined> {
    return this.#exit.promise;
  }

  /** The oldest question that is open. */
  async question(): Promise<Question | undefined> {
    const oldest = () => this.#dialogs.find(({ expiresAt }) => performance.now() < expiresAt);
    await this.#dialogOpened.waitUntil(() => oldest() !== undefined, QUESTION_WAIT_MS);
    const dialog = oldest();
    return dialog && { id: dialog.id, text: dialog.text, options: dialog.options };
  }

  /** Returns false if the question is not this agent's. Without a reply, the dialog is cancelled. */
  answer(id: string, reply?: string): boolean {
    const dialog = this.#dialogs.find((open) => open.id === id);
    if (!dialog) return false;
    this.#write({ type: "extension_ui_response", id, ...responseTo(dialog, reply) });
    this.#dialogs = this.#dialogs.filter((open) => open !== dialog);
    return true;
  }

  #readOutput(): void {
    let lines = new LineSplitter();
    this.#process.stdout.setEncoding("utf8").on("data", (text: string) => {
      try {
        // Another extension may print lines that are not JSON.
        for (const line of lines.push(text)) {
          attempt("background agent", () => this.#onOutput(parseJson(line) ?? {}));
        }
      } catch {
        // Only a message's own text is over the limit, and none of it is needed here.
        lines = new LineSplitter();
      }
    });
  }

  #onOutput(output: Output): void {
    if (output.type === "response") this.#onResponse(output);
    else if (output.type === "extension_ui_request") this.#onUiRequest(output);
  }

  #onResponse({ id, success, error }: Output): void {
    if (id === "task") {
      this.#startFailure.resolve(success ? undefined : error);
    } else if (id === "ready" && this.#hasJoinedProfile) {
      // A slash at its start would make the task a command.
      this.#write({ type: "prompt", id: "task", message: this.#task.replace(/^\//, " /") });
    } else if (id === "ready") {
      this.#startFailure.resolve(this.#lastError.trim() || "it has not loaded the pictl extension");
    }
  }

  #onUiRequest(request: Output): void {
    const { method = "" } = request;
    if (method === "setStatus" && request.statusKey === "pictl.role") {
      this.#hasJoinedProfile = true;
    } else if (method === "setStatus" && request.statusKey === STATE_KEY) {
      this.state = request.statusText as BackgroundState;
      this.#listener.onStateChange();
    } else if (method === "notify" && request.notifyType === "error") {
      this.#lastError = request.message ?? "";
    } else if (DIALOG_METHODS.includes(method)) {
      this.#dialogs.push(dialogFrom(request));
      this.#dialogOpened.emit();
    }
  }

  #write(message: object): void {
    this.#process.stdin.write(`${JSON.stringify(message)}\n`);
  }
}

function dialogFrom({ id = "", method, title, message, options = [], timeout }: Output): RpcDialog {
  const isConfirm = method === "confirm";
  return {
    id,
    text: [title, message].filter(Boolean).join("\n"),
    options: isConfirm ? [YES, NO] : options,
    isConfirm,
    expiresAt: performance.now() + (timeout ?? Infinity),
  };
}

function responseTo({ options, isConfirm }: RpcDialog, reply: string | undefined): object {
  if (reply === undefined) return { cancelled: true };
  if (options.length > 0 && !options.includes(reply)) {
    throw new RpcError("invalid_params", `answer one of: ${options.join(", ")}`);
  }
  return isConfirm ? { confirmed: reply === YES } : { value: reply };
}
