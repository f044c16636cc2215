// What the runtime needs of the program that it runs in. Claude Code gives its plugins no Node, so
// nothing in `runtime/` imports any.

import { outsideError } from "./errors.ts";

const PROGRAM_TIMEOUT_MS = 3000;
/** For pictl's own commands. A machine is at its busiest while all its agents are restored. */
export const PATIENTLY: RunOptions = { cwd: "/", timeoutMs: 30_000 };

export type Awaitable<T> = T | Promise<T>;

export interface Clock {
  /** Milliseconds, of which only differences count. */
  now(): number;
  /** Returns a function that cancels the call. The agent may exit before it, unless it `keepsAlive`. */
  after(ms: number, callback: () => void, options?: { keepsAlive?: boolean }): () => void;
}

export interface RunOptions {
  cwd?: string;
  /** Claude Code has no way to set it. */
  env?: Record<string, string | undefined>;
  input?: string;
  timeoutMs?: number;
}

/** A connection to the daemon's socket. */
export interface Channel {
  isOpen(): boolean;
  /** Never waits. A channel that cannot take the text closes. */
  write(text: string): void;
  /** Calls `onText` with all that arrives, and resolves once the channel has closed. */
  read(onText: (text: string) => void): Promise<void>;
  close(): void;
}

export interface Files {
  exists(path: string): Promise<boolean>;
  read(path: string): Promise<string>;
  /** Makes the folder too. */
  write(path: string, text: string): Promise<unknown>;
  rename(from: string, to: string): Promise<unknown>;
  remove(path: string): Promise<unknown>;
  /** Sets a file's times. */
  touch(path: string, time: Date): Promise<unknown>;
  /** Calls `onChange` when the file is made, changed or removed. Returns a function that ends this. */
  watch(path: string, onChange: () => void): () => void;
}

export interface AgentHost extends Clock, Files {
  /** Rejects only if the program cannot start, or does not end in time. */
  run(
    argv: string[],
    options: RunOptions,
  ): Promise<{ exitCode: number; stdout: string; stderr: string }>;
  /** Starts a program that is to outlive the agent, with `home` as its `PICTL_HOME`. */
  launch(argv: string[], home: string): void;
  /** If nobody listens, it rejects with the `code` ENOENT or ECONNREFUSED. */
  connect(socket: string): Promise<Channel>;
}

/** Resolves to a program's output, or rejects with an `outsideError`. */
export async function outputOf(
  host: Pick<AgentHost, "run">,
  argv: string[],
  options: RunOptions = {},
): Promise<string> {
  const [program = ""] = argv;
  const running = host.run(argv, { timeoutMs: PROGRAM_TIMEOUT_MS, ...options });
  const { exitCode, stdout, stderr } = await running.catch(() => {
    throw outsideError("no_exit", `${program} did not start, or did not end in time`);
  });
  if (exitCode === 0) return stdout;
  throw outsideError(exitCode, stderr.trim().split("\n")[0] || `${program} failed`);
}

export function sleep(clock: Clock, ms: number, options?: { keepsAlive?: boolean }): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve, options));
}
