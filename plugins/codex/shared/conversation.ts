// One conversation on the shared server, with its subagents, and its row while it has one.

import { randomBytes } from "node:crypto";
import { nodeHost as host } from "../../node/host.ts";
import { inBackground } from "../../runtime/error-log.ts";
import type { AgentState } from "../../runtime/writer/adapter.ts";
import { writeAs, type Identity, type Writer } from "../../runtime/writer/writer.ts";
import type { LoadedThread } from "../api.d.ts";
import { controlsOf, type OfTerminal } from "../controls.ts";
import type { StatusEvent } from "../machine.ts";
import type { Server } from "../server.ts";
import { Threads } from "../threads.ts";
import type { Screens } from "./screens.ts";

/** The server cannot reach a terminal's editor, and a signal would leave its screen in disorder. */
const OUT_OF_REACH: OfTerminal = {
  draft: () => "",
  appendToDraft: () => Promise.resolve(false),
  showWarning: () => undefined,
};

export class Conversation {
  readonly id: string;
  /** It has had a prompt, so a terminal can resume it. */
  isSaved: boolean;
  /** It is known which terminal has loaded it, if any has. Until then it has no row. */
  isPlaced = false;
  /** When it last had work. */
  busyAt = host.now();
  readonly #server: Server;
  readonly #screens: Screens;
  readonly #identity: Identity;
  readonly #threads: Threads;
  #writer?: Writer;
  /** It has worked with no pane, so its row stays to show the result. */
  #hasWorkedUnseen = false;

  /** `identity` is that of this process, which a row with no pane has. */
  constructor(server: Server, screens: Screens, identity: Identity, thread: LoadedThread) {
    const { cwd, model, modelProvider } = thread;
    const unknown = { approvalPolicy: null, approvalsReviewer: "", sandbox: null };
    this.id = thread.id;
    this.isSaved = thread.preview !== "";
    this.#server = server;
    this.#screens = screens;
    this.#identity = identity;
    this.#threads = new Threads(host, server, () => this.update());
    this.#threads.show({ thread, cwd, model, modelProvider, ...unknown });
  }

  get isBusy(): boolean {
    return this.#threads.state.runs.size > 0;
  }

  get hasPane(): boolean {
    return this.#screens.showing(this.id) !== undefined;
  }

  /** Its row has to stay, for nothing else has the text. */
  get hasUnsent(): boolean {
    return this.#writer?.hasUnsent() ?? false;
  }

  hear(event: StatusEvent): void {
    this.#threads.hear(event);
  }

  /** Only a subscriber is told when such a command ends. */
  checkBackground(): void {
    const threadIds = new Set(this.#threads.state.background.map(({ threadId }) => threadId));
    for (const id of threadIds) this.#threads.findCommands(id).catch(() => undefined);
  }

  /** Call whenever anything may have changed. */
  update(): void {
    if (this.isBusy) [this.isSaved, this.busyAt] = [true, host.now()];
    if (!this.isPlaced) return;
    this.#hasWorkedUnseen = !this.hasPane && (this.#hasWorkedUnseen || this.isBusy);
    const mayBeOpen = this.isSaved && this.#screens.mayBeShown(this.id);
    if (this.hasPane || this.#hasWorkedUnseen || mayBeOpen || this.hasUnsent) this.#showRow();
    else inBackground("row", this.#removeRow());
  }

  /** With `isLost`, work that is under way has died with the server. */
  end({ isLost = false } = {}): Promise<void> {
    this.isPlaced = false;
    return this.#removeRow(isLost && this.isBusy ? { isOnPurpose: false } : undefined);
  }

  #showRow(): void {
    this.#writer?.show(this.#look());
    if (this.#writer) return;
    const id = randomBytes(8).toString("hex");
    const record = { ...this.#identity.record, id, started_at: Date.now(), on_shared_server: true };
    const controls = controlsOf(this.#server, this.#threads, OUT_OF_REACH);
    this.#writer = writeAs({ ...this.#identity, record }, host, controls, () => this.#look());
  }

  async #removeRow(how?: { isOnPurpose: boolean }): Promise<void> {
    const writer = this.#writer;
    this.#writer = undefined;
    await writer?.stop(how);
  }

  /** A restore would need the terminal's flags and variables, so there are no choices to keep. */
  #look(): AgentState {
    const { activity, session } = this.#threads.look();
    const { pid, start_ticks } = this.#screens.showing(this.id) ?? this.#identity.record;
    return {
      activity,
      session: { ...session, isRestorable: false, choices: undefined },
      process: { pid, start_ticks },
    };
  }
}
