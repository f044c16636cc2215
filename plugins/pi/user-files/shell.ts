// Runs short scripts in a shell that is kept for the next one, so that a script costs no new process.

import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { outsideError } from "../../runtime/errors.ts";

const DEADLINE_MS = 3000;
/** A shell lasts from one tool call to the next, and an idle Pi has none. */
const IDLE_LIFE_MS = 5000;
const END_OF_OUTPUT = "\0";

let idleShell: Shell | undefined;
/** The commands that have missed their deadline, and whose shells even SIGKILL has not ended yet. */
const stuckCommands = new Set<string>();

/**
 * Resolves to what `script` prints for the paths, which it gets as `$1`, `$2` and so on.
 * Rejects if that takes too long. A script that hangs holds up no other.
 */
export async function askShell(script: string, ...paths: string[]): Promise<string> {
  const command = `set -- ${paths.map(quote).join(" ")}\n{ ${script}\n} </dev/null; printf '\\000'\n`;
  const noAnswer = () =>
    outsideError("no_answer", `${paths[0] ?? ""} does not answer. Is it on a lost mount?`);
  if (stuckCommands.has(command)) throw noAnswer();

  const shell = idleShell?.isOpen ? idleShell : new Shell();
  idleShell = undefined;
  const output = await shell.run(command);
  if (output === undefined) throw noAnswer();
  keepAsIdle(shell);
  return output;
}

function keepAsIdle(shell: Shell): void {
  idleShell?.close();
  idleShell = shell;
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A shell never keeps Node alive while it is idle, and ends when its input does. */
class Shell {
  isOpen = true;
  // It is detached, so that the terminal's signals do not reach it.
  readonly #process = spawn("/bin/sh", [], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  readonly #idleTimer: NodeJS.Timeout;
  #output = "";
  #finish?: (output?: string) => void;

  /** Throws if Pi has no descriptors left for the pipes. */
  constructor() {
    const onEnd = () => {
      this.isOpen = false;
      this.#finish?.();
    };
    this.#process.on("error", onEnd).on("close", onEnd);
    const { stdin, stdout } = this.#process;
    stdin.on("error", () => undefined);
    stdout.setEncoding("utf8").on("data", (text: string) => {
      this.#output += text;
      if (text.endsWith(END_OF_OUTPUT)) this.#finish?.(this.#output.slice(0, -1));
    });
    for (const handle of [this.#process, stdin, stdout]) {
      // The pipes of the standalone Pi lack this method.
      (handle as Partial<Socket>).unref?.();
    }
    this.#idleTimer = setTimeout(() => this.close(), IDLE_LIFE_MS).unref();
  }

  /** Resolves to nothing if the shell fails or misses the deadline. */
  async run(command: string): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    this.#output = "";
    this.#finish = resolve;
    this.#idleTimer.refresh();
    this.#process.stdin.write(command);
    // If Pi itself was busy or suspended, the answer is waiting, and the next turn reads it.
    const deadline = setTimeout(() => setImmediate(resolve, undefined), DEADLINE_MS);
    const output = await promise;
    clearTimeout(deadline);
    if (output === undefined) this.#kill(command);
    return output;
  }

  close(): void {
    this.isOpen = false;
    this.#process.stdin.end();
  }

  #kill(command: string): void {
    this.close();
    const isAlive = this.#process.kill("SIGKILL");
    if (!isAlive) return;
    stuckCommands.add(command);
    this.#process.once("exit", () => stuckCommands.delete(command));
  }
}
