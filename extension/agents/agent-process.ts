// One background agent's process, to which its owner is the RPC host.

import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { Bell } from "../change-signal.ts";
import { RpcError } from "../errors.ts";
import { LineSplitter } from "../daemon/lines.ts";
import { AGENT_VARIABLE } from "../profiles/opening.ts";
import { newWindowId } from "../profiles/role.ts";
import type { Question } from "../protocol.d.ts";
import { piCommand } from "../pi/command-line.ts";

const START_MS = 60_000;
const QUESTION_LAG_MS = 500;
const STDERR_KEPT = 2000;
const DIALOGS = ["confirm", "select", "input", "editor"];

/** What is used of Pi's RPC output. */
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
  success?: boolean;
  error?: string;
}

interface Dialog extends Question {
  isConfirm: boolean;
  expiresAt: number;
}

export class Child {
  readonly id = newWindowId();
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #started = Promise.withResolvers<string | undefined>();
  readonly #asked = new Bell();
  #dialogs: Dialog[] = [];
  #task = "";
  #complaint = "";
  #hasSeat = false;

  constructor(cwd: string, options: string[], onExit: () => void) {
    const [program = "pi", ...script] = piCommand();
    const env = { ...process.env, [AGENT_VARIABLE]: this.id };
    // In a session of its own, out of reach of the terminal's Ctrl+Z. It ends when its input does.
    const child = spawn(program, [...script, "--mode", "rpc", ...options], {
      cwd,
      env,
      detached: true,
    });
    this.#process = child;
    const end = (cause?: Error) => {
      onExit();
      this.#started.resolve(cause?.message ?? (this.#complaint.trim() || "its Pi ended"));
    };
    child.on("error", end).on("close", () => end());
    child.stdin.on("error", () => undefined);
    child.stderr.on(
      "data",
      (chunk: Buffer) =>
        (this.#complaint = (this.#complaint + chunk.toString()).slice(-STDERR_KEPT)),
    );
    let lines = new LineSplitter();
    child.stdout.on("data", (chunk: Buffer) => {
      try {
        for (const line of lines.push(chunk)) this.#hear(line);
      } catch {
        // Only a message's own text is that long, and none of it is needed here.
        lines = new LineSplitter();
      }
    });
    for (const handle of [child, child.stdin, child.stdout, child.stderr])
      (handle as Socket).unref();
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** Resolves when the agent has its seat and its task. */
  async begin(task: string): Promise<void> {
    this.#task = task;
    this.#write({ type: "get_state", id: "ready" });
    const timer = setTimeout(() => this.#started.resolve("its Pi took too long"), START_MS);
    const failure = await this.#started.promise;
    clearTimeout(timer);
    if (failure === undefined) return;
    this.stop();
    throw new Error(`The agent was not started: ${failure}`);
  }

  stop(): void {
    this.#process.stdin.end();
  }

  /** The oldest that is open. A viewer may hear of it from the agent just before we do. */
  async question(): Promise<Question | undefined> {
    const oldest = () => this.#dialogs.find(({ expiresAt }) => performance.now() < expiresAt);
    await this.#asked.until(() => oldest() !== undefined, QUESTION_LAG_MS);
    const dialog = oldest();
    return dialog && { id: dialog.id, text: dialog.text, options: dialog.options };
  }

  /** False if the question is not this agent's. No reply cancels it. */
  answer(id: string, reply?: string): boolean {
    const dialog = this.#dialogs.find((open) => open.id === id);
    if (!dialog) return false;
    if (reply !== undefined && dialog.options.length > 0 && !dialog.options.includes(reply)) {
      throw new RpcError("invalid_params", `answer one of: ${dialog.options.join(", ")}`);
    }
    const body =
      reply === undefined
        ? { cancelled: true }
        : dialog.isConfirm
          ? { confirmed: reply === "Yes" }
          : { value: reply };
    this.#write({ type: "extension_ui_response", id, ...body });
    this.#dialogs = this.#dialogs.filter((open) => open !== dialog);
    return true;
  }

  #hear(line: string): void {
    if (!/"type":"(response|extension_ui_request)"/.test(line.slice(0, 200))) return;
    const { type, id = "", method = "", ...said } = JSON.parse(line) as Output;
    if (type === "response" && id === "ready") {
      // A slash at its start would make the task a command.
      if (this.#hasSeat)
        this.#write({ type: "prompt", id: "task", message: this.#task.replace(/^\//, " /") });
      else this.#started.resolve(this.#complaint.trim() || "it has not loaded the pictl extension");
    } else if (type === "response" && id === "task") {
      this.#started.resolve(said.success ? undefined : said.error);
    } else if (method === "setStatus" && said.statusKey === "pictl.role") {
      this.#hasSeat = true;
    } else if (method === "notify" && said.notifyType === "error") {
      this.#complaint = said.message ?? "";
    } else if (DIALOGS.includes(method)) {
      const isConfirm = method === "confirm";
      const text = [said.title, said.message].filter(Boolean).join("\n");
      const options = isConfirm ? ["Yes", "No"] : (said.options ?? []);
      this.#dialogs.push({
        id,
        text,
        options,
        isConfirm,
        expiresAt: performance.now() + (said.timeout ?? Infinity),
      });
      this.#asked.ring();
    }
  }

  #write(message: object): void {
    this.#process.stdin.write(`${JSON.stringify(message)}\n`);
  }
}
