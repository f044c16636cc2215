// What a writer needs of the program that it runs in. Claude Code gives its plugins no Node, so
// nothing in this folder imports any.

import type { ChatMessage, Protocol, Reach } from "./protocol.d.ts";
import type { Activity } from "./activity.ts";

export type LiveRecord = Protocol["files"]["record"];

export interface RunOptions {
  cwd?: string;
  input?: string;
  timeoutMs: number;
}

export interface RunResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A connection to the daemon. */
export interface Channel {
  /** Never waits. A channel that cannot take the text closes. */
  write(text: string): void;
  /** Calls `onText` with all that arrives, and resolves once the channel has closed. */
  read(onText: (text: string) => void): Promise<void>;
  close(): void;
}

/** Files, programs, timers and the daemon's socket. None of it keeps the agent from exiting. */
export interface Host {
  /** Rejects only if the program cannot start, or does not end in time. */
  run(argv: string[], options: RunOptions): Promise<RunResult>;
  exists(path: string): Promise<boolean>;
  readFile(path: string): Promise<string>;
  /** Makes the folder if need be. Only the user can read the file. */
  writeFile(path: string, text: string): Promise<void>;
  renameFile(from: string, to: string): Promise<void>;
  removeFile(path: string): Promise<void>;
  /** Sets the file's time to now. Without this, the heartbeat writes the file again. */
  touchFile?(path: string): Promise<void>;
  /** Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void;
  connect(socket: string): Promise<Channel>;
  /** Removes `PICTL_RESTORED`, so that nothing that the agent starts takes it for its own. */
  forgetHandover(): Promise<void>;
}

/** What an agent does when a person asks it to. To refuse, throw an `RpcError`. */
export interface Agent {
  /** The record's `agent`. */
  readonly name: string;
  /** What people call it. */
  readonly title: string;
  /** Resolves once the agent has taken the prompt. With `steer`, it joins the run that is under way. */
  submit(text: string, steer: boolean): Promise<void>;
  /** What is in its editor, as far as that can be seen. */
  draft(): Promise<string>;
  /** Resolves to whether the editor has taken the text. */
  appendToDraft(text: string): Promise<boolean>;
  interrupt(): Promise<void>;
  /** At least the last `count` messages, if there are so many, oldest first. */
  messages(count: number): Promise<ChatMessage[]>;
  /** `reply` is one of the question's options, or nothing to dismiss it. */
  answer(question: string, reply: string | undefined): Promise<void>;
  rename(name: string): Promise<void>;
  /** Keeps a line on its screen, or takes that away. */
  showWarning(text: string | undefined): void;
  /** Has the process `pid`, which is the agent's own, begin its shutdown. */
  end(pid: number): Promise<void>;
}

/** The conversation that an agent has open. */
export interface Session extends Pick<
  LiveRecord,
  "cwd" | "mode" | "session_id" | "name" | "model" | "context" | "cost"
> {
  /** Where the agent saves it, if that is a file of its own. */
  file?: string;
  /** It belongs to this terminal, so `pictl restore` is to bring it back. */
  isRestorable?: boolean;
  /** Its mode, its model and the like, as a restore entry has them. Absent until they are known. */
  choices?: Reach["choices"];
}

/** An agent's whole state. */
export interface Snapshot {
  activity: Activity;
  session: Session;
}

/** Resolves to a program's output. An error has the program's `exitCode`, if it exited. */
export async function outputOf(host: Host, argv: string[], options: RunOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await host.run(argv, options);
  if (exitCode === 0) return stdout;
  const [firstLine] = stderr.trim().split("\n");
  throw Object.assign(new Error(firstLine || `${argv.join(" ")} failed`), { exitCode });
}

export function sleep(host: Host, ms: number): Promise<void> {
  return new Promise((resolve) => host.after(ms, resolve));
}

/** For work that nobody waits for. Its failure must not reach the agent. */
export function inBackground(work: Promise<unknown>): void {
  work.catch(() => undefined);
}
