// OpenCode runs its plugins in Bun, which has Node's modules.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { access, mkdir, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { createConnection } from "node:net";
import { dirname } from "node:path";
import type { Channel, Host, RunOptions, RunResult } from "../runtime/host.ts";

/** A daemon that has this much to read has stopped, and loses the connection. */
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;

export const host: Host = {
  run,
  exists: (path) =>
    access(path).then(
      () => true,
      () => false,
    ),
  readFile: (path) => readFile(path, "utf8"),
  async writeFile(path, text) {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, text, { mode: 0o600 });
  },
  renameFile: rename,
  removeFile: (path) => rm(path),
  touchFile: (path) => utimes(path, new Date(), new Date()),
  after(ms, callback) {
    const timer = setTimeout(callback, ms).unref();
    return () => clearTimeout(timer);
  },
  connect,
  forgetHandover() {
    delete process.env.PICTL_RESTORED;
    return Promise.resolve();
  },
};

function run(
  [program = "", ...args]: string[],
  { cwd, input, timeoutMs }: RunOptions,
): Promise<RunResult> {
  return new Promise((resolve, reject) => {
    const options = { cwd, timeout: timeoutMs, killSignal: "SIGKILL" } as const;
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const exitCode = error ? error.code : 0;
      if (typeof exitCode === "number") resolve({ exitCode, stdout, stderr });
      else reject(new Error(error?.message));
    });
    child.stdin?.on("error", () => undefined).end(input);
  });
}

async function connect(path: string): Promise<Channel> {
  const socket = createConnection(path).unref().setEncoding("utf8");
  // `close` follows any error, and without a listener it would be thrown.
  socket.on("error", () => undefined);
  const closed = new Promise<void>((resolve) => socket.once("close", () => resolve()));
  await once(socket, "connect");
  return {
    write(text) {
      if (socket.writableLength > MAX_UNSENT_BYTES) socket.destroy();
      else socket.write(text);
    },
    read(onText) {
      socket.on("data", onText);
      return closed;
    },
    close: () => socket.destroy(),
  };
}
