// Runs a Codex that pictl starts: its terminal, a server that has this pane's variables, and the
// relay between them. This process is the row's, and the parent of both.

import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { nodeHost as host } from "../../node/host.ts";
import { swallow } from "../../runtime/error-log.ts";
import { outputOf } from "../../runtime/host.ts";
import type { AgentState } from "../../runtime/writer/adapter.ts";
import { startWriter, type Writer } from "../../runtime/writer/writer.ts";
import type { Event } from "../api.d.ts";
import { controlsOf } from "../controls.ts";
import { ifRefused, Server } from "../server.ts";
import { Threads } from "../threads.ts";
import { shareOut } from "./arguments.ts";
import { draftOn } from "./draft.ts";
import { Relay, type Watcher } from "./relay.ts";
import { startTerminal } from "./terminal.ts";

export async function launch(args: string[], mainCheckout = ""): Promise<never> {
  const shares = shareOut(args, process.cwd());
  const isRestored = Boolean(process.env.PICTL_RESTORED);
  const env = { ...process.env, PICTL_RESTORED: undefined };
  /** The relay of the first conversation. A picker that comes before it has one of its own. */
  let main: Relay | undefined;
  let writer: Writer | undefined;
  let serverErrors = "";
  /** The threads in which Codex makes a title. */
  const unseen = new Set<string>();

  const server = new Server(host, (message) => main?.toServer(message));
  /** The state as the terminal ended. What the server does as it shuts down is no part of the run. */
  let last: AgentState | undefined = undefined;
  const look = () => last ?? threads.look();
  const threads = new Threads(host, server, () => writer?.show(look()));
  const watcher: Watcher = {
    async beforeResume(relay, threadId) {
      if (main || !isRestored) return;
      main = relay;
      await pauseGoal(server, threadId);
    },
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
    onEnd(relay, errorOutput) {
      serverErrors = errorOutput;
      if (relay === main) server.end();
    },
  };
  const socket = await listen();
  socket.sockets.on(
    "connection",
    (terminal) => new Relay(terminal, { ...shares, env, mainCheckout }, watcher),
  );

  const terminal = startTerminal([`--remote=unix://${socket.path}`, ...shares.terminal], env);

  /** An error is the only notice that the terminal keeps in sight. */
  function showLine(message: string): void {
    const params = { threadId: threads.state.shown, turnId: "", willRetry: false };
    main?.toTerminal({ method: "error", params: { ...params, error: { message } } });
  }
  const controls = controlsOf(server, threads, {
    draft: draftInPane,
    appendToDraft(text) {
      // The terminal would take the notice for the end of a turn.
      if (threads.state.runs.size > 0) return Promise.resolve(false);
      showLine(`pictl did not send this:\n${text}`);
      return Promise.resolve(true);
    },
    showWarning: (text) => text && showLine(text),
    end: terminal.end,
  });
  const starting = startWriter(host, controls, look).then((started) => {
    writer = started;
  }, swallow("start"));

  const { code, isOnPurpose } = await terminal.exit.finally(socket.close);
  last = threads.look();
  await starting;
  // Whoever sees the row go may remove the folder, so the server's commands have to end first.
  await main?.end();
  await writer?.stop({ isOnPurpose });
  if (code && !threads.state.shown) console.error(serverErrors);
  // The terminal has just advised a socket that is gone.
  if (code === 0 && threads.state.shown) {
    console.error(`pictl: that server has ended too; use: pictl resume ${threads.state.shown}`);
  }
  process.exit(code);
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

/** Codex would go on with a goal as soon as it has resumed, before anyone has seen whether it reaches further. */
async function pauseGoal(server: Server, threadId: string): Promise<void> {
  type Found = { goal: { status: string } | null };
  // It refuses this where goals are turned off.
  const found = await server.request<Found>("thread/goal/get", { threadId }).catch(ifRefused);
  if (found?.goal?.status !== "active") return;
  await server.request("thread/goal/set", { threadId, status: "paused" });
}

/** Nothing outside tmux, or in a sandbox that hides it. */
async function draftInPane(): Promise<string | undefined> {
  const pane = process.env.TMUX_PANE;
  if (!pane) return undefined;
  const screen = outputOf(host, ["tmux", "capture-pane", "-p", "-e", "-t", pane]);
  return screen.then(draftOn, () => undefined);
}
