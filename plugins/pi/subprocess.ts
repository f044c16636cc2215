import { execFile } from "node:child_process";

const SUBPROCESS_TIMEOUT_MS = 3000;

export class ProgramError extends Error {
  /** Absent if the program did not exit by itself. */
  readonly exitCode?: number;

  constructor(message: string, exitCode: unknown) {
    super(message);
    this.exitCode = typeof exitCode === "number" ? exitCode : undefined;
  }
}

/** Resolves to a program's output. Rejects if it fails, or does not end in time. */
export function runProgram(
  program: string,
  args: string[],
  env = process.env,
  timeout = SUBPROCESS_TIMEOUT_MS,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env, timeout, killSignal: "SIGKILL" } as const;
    // Node blocks until the program has started, so the search of PATH is left to `env`.
    const child = execFile("/usr/bin/env", [program, ...args], options, (error, stdout, stderr) => {
      if (!error) {
        resolve(stdout);
        return;
      }
      // The program's own words tell a person more than Node's "Command failed".
      const [firstLine] = stderr.trim().split("\n");
      reject(new ProgramError(firstLine || error.message, error.code));
    });
    child.stdin?.end();
  });
}
