// The host of Pi and Codex's launcher, and of OpenCode, whose Bun has Node's modules.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createConnection } from "node:net";
import { swallow } from "../runtime/error-log.ts";
import type { AgentHost, Channel, RunOptions } from "../runtime/host.ts";
import type { WriterHost } from "../runtime/writer/adapter.ts";
import { nodeFiles } from "./files.ts";

/** Unsent bytes keep Node alive, so a daemon that stops reading loses the connection. */
const WRITE_TIMEOUT_MS = 2000;

export const nodeHost: WriterHost & { startedAt: number } = {
  ...nodeFiles,
  now: () => performance.now(),
  after(ms, callback, { keepsAlive } = {}) {
    const timer = setTimeout(callback, ms);
    if (!keepsAlive) timer.unref();
    return () => clearTimeout(timer);
  },
  run,
  launch([program = "", ...args], home) {
    const env = { ...process.env, PICTL_HOME: home, PICTL_PARENT: undefined };
    spawn(program, args, { cwd: "/", env, detached: true, stdio: "ignore" })
      .on("error", swallow("daemon start"))
      .unref();
  },
  connect,
  startedAt: Math.floor(performance.timeOrigin),
  forgetHandover: () => delete process.env.PICTL_RESTORED,
};

function run(
  argv: string[],
  { cwd, env, input, timeoutMs }: RunOptions,
): ReturnType<AgentHost["run"]> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout: timeoutMs, killSignal: "SIGKILL" } as const;
    // Node blocks until the program has started, so the search of PATH is left to `env`.
    const child = execFile("/usr/bin/env", argv, options, (error, stdout, stderr) => {
      const exitCode = error ? error.code : 0;
      if (typeof exitCode === "number") resolve({ exitCode, stdout, stderr });
      else reject(new Error(error?.message));
    });
    child.stdin?.on("error", () => undefined).end(input);
  });
}

async function connect(path: string): Promise<Channel> {
  const socket = createConnection(path).unref().setEncoding("utf8");
  let writeTimer: NodeJS.Timeout | undefined;
  // `close` follows any error, and without a listener it would be thrown.
  socket.on("error", () => undefined);
  socket.on("drain", () => {
    clearTimeout(writeTimer);
    writeTimer = undefined;
  });
  const closed = new Promise<void>((resolve) => socket.once("close", () => resolve()));
  await once(socket, "connect");
  return {
    isOpen: () => socket.writable,
    write(text) {
      if (socket.write(text)) return;
      writeTimer ??= setTimeout(() => socket.destroy(), WRITE_TIMEOUT_MS).unref();
    },
    read(onText) {
      socket.on("data", onText);
      return closed;
    },
    close: () => socket.destroy(),
  };
}
