// All the conversations that the shared server has loaded. Each message goes to the one that it is about.

import { nodeHost as host } from "../../node/host.ts";
import { inBackground } from "../../runtime/error-log.ts";
import { succeeds } from "../../runtime/errors.ts";
import { takingTurns } from "../../runtime/events/turns.ts";
import { outputOf, PATIENTLY } from "../../runtime/host.ts";
import { PICTL } from "../../runtime/install.ts";
import type { Identity } from "../../runtime/writer/writer.ts";
import type { Event, LoadedThread, Message, ThreadStatus } from "../api.d.ts";
import { ifRefused, type Server } from "../server.ts";
import { Conversation } from "./conversation.ts";
import { Screens, type Terminal } from "./screens.ts";
import { ECHO_WITHIN_MS, Subscription } from "./subscription.ts";

/** The server unloads an idle thread a minute after its last subscriber has gone. */
const UNLOADED_WITHIN_MS = 75_000;

type Notice = Event | { method: "thread/started"; params: { thread: LoadedThread } };

interface Followed {
  /** The thread's own, or for a subagent or a side conversation its parent's. */
  conversation: Conversation;
  subscription: Subscription;
}

export class Conversations {
  readonly #server: Server;
  readonly #identity: Identity;
  readonly #screens = new Screens();
  /** Changes of screens count in the order in which they were heard, however long a port takes to look up. */
  readonly #inOrder = takingTurns("screens");
  /** By thread. A thread that is being read, or is of no interest, has nothing. */
  readonly #threads = new Map<string, Followed | undefined>();
  /** The threads that a resume has just loaded. The server is about to announce that resume too. */
  readonly #justLoaded = new Set<string>();
  /** The unloaded conversations whose rows stay, by thread. */
  readonly #withUnsent = new Map<string, Conversation>();
  #hasInherited = false;

  constructor(server: Server, identity: Identity) {
    this.#server = server;
    this.#identity = identity;
  }

  get all(): Conversation[] {
    const loaded = [...this.#threads.values()].flatMap((it) => it?.conversation ?? []);
    return [...new Set([...loaded, ...this.#withUnsent.values()])];
  }

  /** Takes in what is loaded already. */
  async start(): Promise<void> {
    const { data } = await this.#server.request<{ data: string[] }>("thread/loaded/list", {});
    // Ids begin with the time, so a parent comes before its subagents.
    for (const id of data.sort()) await this.#read(id);
    this.#hasInherited = true;
    const inherited = this.all;
    await this.#inOrder(async () => {
      const found = [];
      for (const { id, isSaved } of inherited) {
        found.push({ id, isSaved, terminal: await this.#terminalOf(id) });
      }
      this.#screens.inherit(found);
      for (const conversation of inherited) conversation.isPlaced = true;
    });
    this.#updateAll();
  }

  hear(message: Message): void {
    const notice = message as Notice;
    switch (notice.method) {
      case "thread/started":
        this.#follow(notice.params.thread);
        break;
      // The server tells everyone a thread's goal whenever anyone resumes it.
      case "thread/goal/cleared":
      case "thread/goal/updated":
        if (!notice.params.turnId) this.#onResume(notice.params.threadId);
        break;
      case "thread/status/changed":
        if (notice.params.status.type === "notLoaded") this.#forget(notice.params.threadId);
        else this.#onStatus(notice.params.threadId, notice.params.status);
        break;
      default:
        if (message.params) this.#threads.get(notice.params.threadId)?.conversation.hear(notice);
    }
  }

  /** Call at least every few seconds, for what has no event. */
  check(): void {
    this.#screens.forgetEnded((pid) => succeeds(() => process.kill(pid, 0)));
    for (const conversation of this.#withUnsent.values()) this.#endUnlessUnsent(conversation);
    const missesResumes = [...this.#threads].some(
      ([id, it]) => it?.conversation.id === id && it.subscription.isUnannounced,
    );
    for (const conversation of this.all) {
      const { id, isBusy, isSaved, busyAt } = conversation;
      if (!isBusy && host.now() - busyAt > UNLOADED_WITHIN_MS) this.#screens.outlast(id);
      if (missesResumes && isSaved) this.#screens.join(id, this.#kept());
      conversation.checkBackground();
    }
    this.#updateAll();
  }

  async #read(threadId: string): Promise<void> {
    if (this.#threads.has(threadId)) return;
    this.#threads.set(threadId, undefined);
    const reading = this.#server.request<{ thread: LoadedThread }>("thread/read", { threadId });
    const thread = (await reading.catch(() => undefined))?.thread;
    // It is read again when its status next changes.
    if (!thread || thread.status.type === "notLoaded") this.#threads.delete(threadId);
    else this.#follow(thread);
  }

  #follow(thread: LoadedThread): void {
    const { id: threadId, status } = thread;
    if (this.#threads.get(threadId)) return;
    const kept = this.#kept();
    const conversation = this.#conversationOf(thread);
    this.#withUnsent.delete(threadId);
    this.#threads.set(threadId, undefined);
    if (!conversation) return;

    const subscription = new Subscription(this.#server, threadId, (it) => conversation.hear(it));
    this.#threads.set(threadId, { conversation, subscription });
    this.#onStatus(threadId, status);
    if (conversation.id !== threadId || !this.#hasInherited) return;
    this.#changeScreens(async () => {
      const terminal = await this.#terminalOf(threadId).catch(() => {
        // Without an answer, any terminal may be the one that has opened it.
        this.#screens.join(threadId, kept);
      });
      if (terminal) this.#screens.load(threadId, terminal, kept);
      conversation.isPlaced = this.#threads.get(threadId)?.conversation === conversation;
    });
  }

  #conversationOf(thread: LoadedThread): Conversation | undefined {
    const { id, parentThreadId, forkedFromId, threadSource, ephemeral } = thread;
    // A side conversation is a fork that the terminal shows beside its origin.
    const isSide = ephemeral || threadSource === "tui_side_chat";
    const origin = parentThreadId ?? (isSide && forkedFromId);
    const around = origin ? this.#threads.get(origin)?.conversation : undefined;
    if (around || parentThreadId || ephemeral) return around;
    const known = this.#withUnsent.get(id);
    return known ?? new Conversation(this.#server, this.#screens, this.#identity, thread);
  }

  #onStatus(threadId: string, status: ThreadStatus): void {
    const followed = this.#threads.get(threadId);
    followed?.conversation.hear({ method: "thread/status/changed", params: { threadId, status } });
    followed?.subscription.want(status.type === "active");
    if (this.#threads.has(threadId)) return;
    if (this.#hasInherited) this.#justLoaded.add(threadId);
    host.after(ECHO_WITHIN_MS, () => this.#justLoaded.delete(threadId));
    inBackground("thread", this.#read(threadId));
  }

  #onResume(threadId: string): void {
    const followed = this.#threads.get(threadId);
    if (this.#justLoaded.delete(threadId) || followed?.subscription.takeEcho()) return;
    if (followed?.conversation.id !== threadId) return;
    const kept = this.#kept();
    // Whoever has left a conversation for this one has let go of it only now.
    for (const conversation of this.all) conversation.busyAt = host.now();
    this.#changeScreens(() => this.#screens.join(threadId, kept));
  }

  #forget(threadId: string): void {
    const followed = this.#threads.get(threadId);
    this.#threads.delete(threadId);
    this.#justLoaded.delete(threadId);
    if (!followed) return;
    const { conversation, subscription } = followed;
    subscription.want(false);
    if (conversation.id !== threadId) {
      conversation.hear({ method: "thread/closed", params: { threadId } });
      return;
    }
    // Its subagents are read again if they work for a conversation that is loaded anew.
    for (const [id, it] of this.#threads) if (it?.conversation === conversation) this.#forget(id);
    this.#withUnsent.set(threadId, conversation);
    this.#endUnlessUnsent(conversation);
    this.#changeScreens(() => this.#screens.unload(threadId));
  }

  #endUnlessUnsent(unloaded: Conversation): void {
    if (unloaded.hasUnsent) return;
    this.#withUnsent.delete(unloaded.id);
    inBackground("row", unloaded.end());
  }

  /** A terminal keeps hold of a conversation that it leaves at work, or before its first prompt. */
  #kept(): Set<string> {
    return new Set(this.all.filter((it) => it.isBusy || !it.isSaved).map(({ id }) => id));
  }

  #changeScreens(change: () => unknown): void {
    const changing = this.#inOrder(change).then(() => this.#updateAll());
    inBackground("screens", changing);
  }

  #updateAll(): void {
    for (const conversation of this.all) conversation.update();
  }

  /** Each terminal gives the threads that it loads an MCP server, on a port of its own. */
  async #terminalOf(threadId: string): Promise<Terminal | undefined> {
    type Servers = { data: { httpOrigin: string | null }[] };
    const params = { threadId, serverName: "codex_tui", detail: "toolsAndAuthOnly" };
    const listing = this.#server.request<Servers>("mcpServerStatus/list", params);
    const origin = (await listing.catch(ifRefused))?.data[0]?.httpOrigin ?? "";
    const port = /^http:\/\/127\.0\.0\.1:(\d+)$/.exec(origin)?.[1];
    if (!port) return undefined;
    const printed = await outputOf(host, [PICTL, "plugin", "listener", "codex", port], PATIENTLY);
    return (JSON.parse(printed) as Terminal | null) ?? undefined;
  }
}
