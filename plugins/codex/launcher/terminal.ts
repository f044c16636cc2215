// Runs Codex's terminal program as a child, so that the shell sees the two as one job.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Writable } from "node:stream";
import { isatty } from "node:tty";
import { EXIT_SIGNALS } from "../../node/exit-signals.ts";

/** Without its server, Codex would stay and share the keyboard with the shell. So it is ended if this process is killed. */
const WITH_WATCHER = `(trap '' INT QUIT; read -r _ <&3 || kill $$) >/dev/null 2>&1 & exec codex "$@" 3<&-`;
/** Turns off the second screen, the reports of paste, focus, mouse and keys, and shows the cursor. A signal leaves them. */
const RESET =
  "\x1b[<u\x1b[?1049l\x1b[<u\x1b[?2004l\x1b[?1004l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?25h";

export interface Exit {
  /** As a shell gives it. */
  code: number;
  isOnPurpose: boolean;
}

export function startTerminal(args: string[], env: NodeJS.ProcessEnv) {
  const stdio = ["inherit", "inherit", "inherit", "pipe"] as const;
  const child = spawn("/bin/sh", ["-c", WITH_WATCHER, "codex", ...args], {
    env,
    stdio: [...stdio],
  });
  const watcher = (child.stdio[3] as Writable).on("error", () => undefined);
  let isInterrupted = false;
  for (const signal of EXIT_SIGNALS) {
    process.on(signal, () => {
      isInterrupted = true;
      child.kill(signal);
    });
  }
  // Codex gets these keys' signals too, and decides.
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => undefined);

  async function exit(): Promise<Exit> {
    const [code, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
    watcher.end("\n");
    const hasTerminal = isatty(1);
    if (signal && hasTerminal) process.stdout.write(RESET);
    return {
      code: signal ? 128 + constants.signals[signal] : code,
      isOnPurpose: code === 0 && !isInterrupted && hasTerminal,
    };
  }
  return { exit: exit(), end: () => child.kill("SIGTERM") };
}
