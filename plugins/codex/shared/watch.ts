// Reports for every Codex that a person has started. They share one server, and the daemon runs this while it listens.

import { readdir } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { EXIT_SIGNALS } from "../../node/exit-signals.ts";
import { nodeHost as host } from "../../node/host.ts";
import type { LiveRecord } from "../../runtime/status/record.ts";
import { parseJson } from "../../runtime/text/json.ts";
import { identify } from "../../runtime/writer/writer.ts";
import { connect, listensAt } from "./connection.ts";
import type { Conversation } from "./conversation.ts";
import { Conversations } from "./conversations.ts";

const CHECK_INTERVAL_MS = 1000;
const IDLE_CHECK_INTERVAL_MS = 5000;
/** The server is idle if it has had no news for this long. */
const IDLE_AFTER_MS = 10_000;

/** `marker` is the file that says that Codex is set up. It resolves once every row is removed. */
export async function watchSharedServer(socket: string, marker: string): Promise<void> {
  const readMarker = () => host.read(marker).catch(() => undefined);
  const installed = await readMarker();
  const { home, record, reach } = await identify(host, "codex");
  // The daemon may have the variables of the pane that it was started in.
  const identity = { home, record: { ...record, tmux: null, launch: null }, handover: null, reach };
  await removeLeftovers(`${home}/live`);

  let conversations: Conversations | undefined = undefined;
  let heardAt = host.now();
  const connection = await connect(socket, (message) => {
    heardAt = host.now();
    conversations?.hear(message);
  });
  conversations = new Conversations(connection.server, identity);
  const signalled = new AbortController();
  for (const signal of EXIT_SIGNALS) process.on(signal, () => signalled.abort());

  async function pause(): Promise<void> {
    const isIdle = connection.isOpen() && host.now() - heardAt > IDLE_AFTER_MS;
    const ms = isIdle ? IDLE_CHECK_INTERVAL_MS : CHECK_INTERVAL_MS;
    // It rejects only when a signal cuts it short.
    await setTimeout(ms, undefined, { signal: signalled.signal }).catch(() => undefined);
  }

  /** A successor could not tell the panes again, so after an upgrade it waits until there is none. */
  async function isWanted(all: Conversation[]): Promise<boolean> {
    const now = await readMarker();
    if (signalled.signal.aborted || now === undefined) return false;
    const hasPanes = all.some(({ hasPane }) => hasPane);
    if (connection.isOpen()) return hasPanes || now === installed || all.some((it) => it.hasUnsent);
    // The rows of the terminals that have lost their server say so, until another server comes.
    return hasPanes && !(await listensAt(socket));
  }

  await conversations.start();
  while (await isWanted(conversations.all)) {
    const lost = conversations.all.filter(({ hasPane }) => !hasPane && !connection.isOpen());
    await Promise.all(lost.map((conversation) => conversation.end({ isLost: true })));
    conversations.check();
    await pause();
  }
  const isLost = !connection.isOpen();
  await Promise.all(conversations.all.map((conversation) => conversation.end({ isLost })));
}

/** A writer that was killed has left the records of the terminals that live on. */
async function removeLeftovers(live: string): Promise<void> {
  for (const name of (await readdir(live)).filter((name) => name.endsWith(".json"))) {
    const path = `${live}/${name}`;
    const record = parseJson(await host.read(path).catch(() => "")) as LiveRecord | undefined;
    if (record?.agent === "codex" && record.on_shared_server) await host.remove(path);
  }
}
