// One session's life in a profile: staying in step with the daemon, and showing it.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { isRpcError } from "../errors.ts";
import { watchSignals } from "../pi/exit-signals.ts";
import { notify } from "../pi/notify.ts";
import type { ListedHandoff } from "../protocol.d.ts";
import { completeHeadless } from "./complete.ts";
import { Inbox } from "./inbox.ts";
import { INSISTENTLY } from "./opening.ts";
import { promptSection } from "./wording.ts";
import {
  conversationOf,
  isHeadless,
  newWindow,
  rememberedIn,
  SEAT_ENTRY,
  type Remembered,
  type Seat,
} from "./role.ts";
import { registerTools } from "./tools.ts";

const RETRY_MS = 5000;
const MAX_TASK_LENGTH = 2000;

export class Member {
  readonly seat: Seat;
  readonly inbox: Inbox;
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #ctx: ExtensionContext;
  readonly #stopped = new AbortController();
  #connected = false;
  #view = "";
  #status?: string;
  #syncing: Promise<unknown> = Promise.resolve();
  #isSyncDue = false;
  #retry?: NodeJS.Timeout;
  #summarising?: string;
  #failure?: string;

  constructor(pi: ExtensionAPI, core: Core, ctx: ExtensionContext, seat: Seat) {
    this.#pi = pi;
    this.#core = core;
    this.#ctx = ctx;
    this.seat = seat;
    this.inbox = new Inbox(pi, ctx, () => this.syncSoon());
  }

  async start(): Promise<void> {
    const [pi, core, seat] = [this.#pi, this.#core, this.seat];
    const wasInterrupted = watchSignals(core);
    core.daemon.onConnect(() => this.syncSoon());
    core.daemon.onNotification("seats.changed", () => this.syncSoon());
    core.daemon.onDisconnect(() => this.#show(false));
    core.reporter.onChange(() => this.inbox.pumpSoon());
    pi.on("before_agent_start", (event, ctx) => {
      if ("prompt" in event) this.#notePrompt(ctx, event.prompt);
      event.systemPromptOptions.sections.profile = promptSection(seat, this.#view);
    });
    pi.on("session_shutdown", async ({ reason }, ctx) => {
      if (reason === "quit" && isHeadless(ctx) && !wasInterrupted())
        await completeHeadless(pi, ctx, this);
      this.stop();
    });
    registerTools(pi, core, seat);
    if (seat.window?.agent) (await import("./background-agent.ts")).work(pi, core, this);
    else if (!seat.window) (await import("../agents/pool.ts")).lead(pi, core, seat.profile);

    this.remember();
    // The role is shown with its first answer. Without a daemon, that is after half a second.
    await this.#sync({ timeoutMs: core.daemon.connected ? 2000 : 500 }).catch(() =>
      this.#show(false),
    );
  }

  stop(): void {
    this.#stopped.abort();
    this.inbox.close();
  }

  /** Lets the session find its profile again when it is resumed. */
  remember(): void {
    const { profile, window, after } = this.seat;
    const now: Remembered = { profile, role: window ? "window" : "owner", after };
    if (JSON.stringify(now) !== JSON.stringify(rememberedIn(this.#ctx)))
      this.#pi.appendEntry(SEAT_ENTRY, now);
  }

  syncSoon(): void {
    if (this.#isSyncDue) return;
    this.#isSyncDue = true;
    this.#sync({ background: true }).catch(() => undefined);
  }

  /** Resolves when the handoff is on the daemon's disk. Without `text`, the owner writes it. */
  async handOff(text?: string): Promise<void> {
    const { profile, window } = this.seat;
    await this.#sync(INSISTENTLY);
    const request = { profile, window: window?.id ?? "", text };
    await this.#core.daemon.request("seats.complete", request, INSISTENTLY);
    this.seat.completed = true;
  }

  /** Tells the host and the lists how things stand, if that has changed. */
  show(): void {
    this.#show(this.#connected);
  }

  #notePrompt(ctx: ExtensionContext, prompt: string): void {
    const { seat } = this;
    if (seat.completed) {
      Object.assign(seat, {
        window: newWindow(ctx),
        completed: false,
        after: rememberedIn(ctx)?.after,
      });
      this.inbox.isPaused = false;
      this.show();
    }
    if (!seat.window || seat.window.task) return;
    seat.window.task = prompt.slice(0, MAX_TASK_LENGTH) || "[image]";
    this.syncSoon();
  }

  /** One at a time, so that the daemon never hears of an older state after a newer. */
  #sync(options: object): Promise<void> {
    const next = this.#syncing.then(() => this.#exchange(options));
    this.#syncing = next.catch((error: unknown) => this.#retryLater(error)).catch(() => undefined);
    return next;
  }

  async #exchange(options: object): Promise<void> {
    const isStopped = () => this.#stopped.signal.aborted;
    this.#isSyncDue = false;
    if (isStopped()) return;
    const { profile, window } = this.seat;
    const request = {
      profile,
      instance: this.#core.id,
      window,
      have: this.inbox.ids(),
      ...conversationOf(this.#ctx),
    };
    const { connected, mail, unwritten, view } = await this.#core.daemon.request(
      "seats.sync",
      request,
      options,
    );
    if (isStopped()) return;
    this.#view = view;
    this.#failure = undefined;
    this.#show(connected);
    this.inbox.add(mail);
    if (mail.length > 0) this.syncSoon();
    if (unwritten) this.#summarise(unwritten);
  }

  #retryLater(error: unknown): void {
    // A lost connection is mended by itself, and syncs when it is.
    if (!isRpcError(error) || ["unavailable", "disconnected"].includes(error.kind)) return;
    if (error.kind !== "timeout" && error.message !== this.#failure)
      notify(this.#ctx, error.message, "error");
    this.#failure = error.message;
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.syncSoon(), RETRY_MS).unref();
  }

  #summarise({ id, transcript }: ListedHandoff): void {
    if (this.#summarising) return;
    this.#summarising = id;
    const { signal } = this.#stopped;
    import("./summary.ts")
      .then(({ summarise }) => summarise(this.#ctx, transcript ?? "", signal))
      .catch(() => undefined)
      .then(async (text) => {
        // The next session or the next owner starts on it again.
        if (signal.aborted) return;
        await this.#core.daemon.request(
          "seats.summarise",
          { profile: this.seat.profile, id, text },
          { ...INSISTENTLY, background: true },
        );
        this.syncSoon();
      })
      .catch(() => undefined)
      .finally(() => (this.#summarising = undefined));
  }

  #show(connected: boolean): void {
    if (this.#stopped.signal.aborted) return;
    this.#connected = connected;
    const { profile, owner, window, completed = false, after } = this.seat;
    const role = owner ? "owner" : window?.agent ? "agent" : "window";
    this.#core.reporter.update({ profile: { name: profile, role, window: window?.id } });
    const forHost = window
      ? { role: "window", profile, id: window.id, connected, completed, after }
      : { role, profile };
    const forPerson = window
      ? `${profile} · window ${window.id} · ${connected ? "connected" : "no owner"}`
      : `${profile} · owner`;
    const status = this.#ctx.mode === "rpc" ? JSON.stringify(forHost) : forPerson;
    if (status !== this.#status) this.#ctx.ui.setStatus("pictl.role", status);
    this.#status = status;
  }
}
