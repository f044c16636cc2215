// Runs a Codex that pictl starts: its terminal, a server that has this pane's variables, and the
// relay between them. This process is the row's, and the parent of both.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { WebSocketServer } from "ws";
import { EXIT_SIGNALS } from "../../node/exit-signals.ts";
import { nodeWriterHost as host } from "../../node/writer-host.ts";
import { swallow } from "../../runtime/error-log.ts";
import { outputOf } from "../../runtime/host.ts";
import { startWriter, type Writer } from "../../runtime/writer/writer.ts";
import type { Event } from "../api.d.ts";
import { controlsOf } from "../controls.ts";
import { Server } from "../server.ts";
import { Threads } from "../threads.ts";
import { shareOut } from "./arguments.ts";
import { draftOn } from "./draft.ts";
import { Relay, type Watcher } from "./relay.ts";

export async function launch(args: string[]): Promise<never> {
  const shares = shareOut(args, process.cwd());
  const env = { ...process.env, PICTL_RESTORED: undefined };
  /** The relay of the first conversation. A picker that comes before it has one of its own. */
  let main: Relay | undefined;
  let writer: Writer | undefined;
  let serversLastWords = "";
  let isInterrupted = false;
  /** The threads in which Codex makes a title. */
  const unseen = new Set<string>();

  const server = new Server(host, (message) => main?.toServer(message));
  const threads = new Threads(host, server, () => writer?.show(threads.look()));
  const watcher: Watcher = {
    onOpened(relay, opened, method) {
      const { id, ephemeral, parentThreadId } = opened.thread;
      if (ephemeral && method === "thread/start") unseen.add(id);
      if (ephemeral || parentThreadId) return;
      main = relay;
      socket.close();
      threads.show(opened);
    },
    onMessage(relay, message) {
      if (relay !== main) return false;
      const { threadId } = (message.params ?? {}) as Partial<Event["params"]>;
      if (threadId && !unseen.has(threadId)) threads.hear(message as Event);
      return server.receive(message);
    },
    onEnd(relay, lastWords) {
      serversLastWords = lastWords;
      if (relay === main) server.end();
    },
  };
  const socket = await listen();
  socket.sockets.on("connection", (terminal) => new Relay(terminal, shares, env, watcher));

  const remote = `--remote=unix://${socket.path}`;
  const terminal = spawn("codex", [remote, ...shares.terminal], { env, stdio: "inherit" });
  for (const signal of EXIT_SIGNALS) {
    process.on(signal, () => {
      isInterrupted = true;
      terminal.kill(signal);
    });
  }
  // The terminal gets these keys' signals too, and decides.
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => undefined);

  /** An error is the only notice that the terminal keeps in sight. */
  function showLine(message: string): void {
    const params = { threadId: threads.state.shown, turnId: "", willRetry: false };
    main?.toTerminal({ method: "error", params: { ...params, error: { message } } });
  }
  const controls = controlsOf(server, threads, {
    draft: async () => draftOn(await screenOfPane().catch(() => "")),
    appendToDraft(text) {
      // The terminal would take the notice for the end of a turn.
      if (threads.state.runs.size > 0) return Promise.resolve(false);
      showLine(`pictl did not send this:\n${text}`);
      return Promise.resolve(true);
    },
    showWarning: (text) => text && showLine(text),
    end: () => terminal.kill("SIGTERM"),
  });
  const starting = startWriter(host, controls, () => threads.look()).then((started) => {
    writer = started;
  }, swallow("start"));

  const exit = once(terminal, "exit").finally(() => socket.close());
  const [code, signal] = (await exit) as [number, null] | [null, NodeJS.Signals];
  await starting;
  await writer?.stop({ isOnPurpose: code === 0 && !isInterrupted && isatty(0) });
  if (code && !main) console.error(serversLastWords);
  // The terminal has just advised a socket that is gone.
  if (code === 0 && threads.state.shown) {
    console.error(`pictl: that server has ended too; use: pictl resume ${threads.state.shown}`);
  }
  process.exit(signal ? 128 + constants.signals[signal] : code);
}

/**
 * Whoever connects gets a server, and so can run commands outside Codex's sandbox. That is why the
 * socket is closed as the first conversation opens. It is in Codex's own folder, which any sandbox around it shows.
 */
async function listen() {
  const folder = mkdtempSync(`${__dirname}/`);
  const path = `${folder}/s`;
  const server = createServer();
  const close = () => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  await once(server.listen(path), "listening").catch((error: unknown) => {
    close();
    throw error;
  });
  return { path, close, sockets: new WebSocketServer({ server, maxPayload: 0 }) };
}

async function screenOfPane(): Promise<string> {
  const pane = process.env.TMUX_PANE;
  return pane ? outputOf(host, ["tmux", "capture-pane", "-p", "-e", "-t", pane]) : "";
}
