// The little that naming needs of tmux or Rex.

import { execFile } from "node:child_process";

const DEADLINE_MS = 3000;

export interface Names {
  session: string;
  /** Absent when the window is to keep its name. */
  window?: string;
}

export interface Multiplexer {
  /** Replaces only names that nobody chose, as they stand now. Only a session's first window names it. */
  rename(names: Names): Promise<void>;
}

/** A program's output. Rejects if it fails, or has not ended within the deadline. */
export function run(program: string, args: string[], cwd?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd, timeout: DEADLINE_MS, killSignal: "SIGKILL" } as const;
    execFile(program, args, options, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim().split("\n")[0] || error.message));
      else resolve(stdout);
    }).stdin?.end();
  });
}
