// What the mod knows of its Claude Code. It feeds the status machine, and hands the result to the writer.

import { RpcError } from "../runtime/errors.ts";
import { sleep } from "../runtime/host.ts";
import type { AgentState, Controls, Session, WriterHost } from "../runtime/writer/adapter.ts";
import { startWriter, type Writer } from "../runtime/writer/writer.ts";
import type { PermissionAnswer } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";
import type { PermissionRequest } from "./requests.ts";
import { readStatusFile, statusFilePath, type StatusFile } from "./status-file.ts";

/** Events that belong together come far closer than this, even on a loaded machine. */
const QUIET_AFTER_MS = 5000;
/** Claude Code writes its status file a moment after each event. */
const STATUS_FILE_DELAY_MS = 500;
/** In some views, a mod is never told which permission is drawn. */
const DRAWN_WITHIN_MS = 2000;

export class Follower {
  #state = INITIAL_STATE;
  #session: Session = { cwd: "/" };
  #host?: WriterHost;
  #writer?: Promise<Writer>;
  #startedWriter?: Writer;
  readonly #started = Promise.withResolvers<Writer>();
  #cancelQuietTimer?: () => void;
  /** Resolved when the status file may say something new: it has changed, or what it is compared with has. */
  #fileIsDue: PromiseWithResolvers<void> = Promise.withResolvers();
  /** What ends each hook that waits for an answer, by its request's id. */
  readonly #waitingHooks = new Map<string, (answer: PermissionAnswer | undefined) => void>();

  /** The main conversation's running turn. */
  get turnId(): string | undefined {
    return this.#state.turnId;
  }

  get isIdle(): boolean {
    return this.#state.status === "idle";
  }

  /** Whether anybody could answer a request from outside. */
  get isReachable(): boolean {
    return this.#startedWriter !== undefined && this.#session.mode === "tui";
  }

  /** Whether Claude Code was restored with more reach than it had. This waits until that has been checked. */
  async isHeld(): Promise<boolean> {
    return (await this.#started.promise).hold.isHeld;
  }

  /** Starts the writer, and then follows the status file. It never resolves. */
  async follow(
    host: WriterHost,
    controls: Controls,
    { isInBackground }: { isInBackground: boolean },
  ): Promise<void> {
    this.#host = host;
    const statusFile = await statusFilePath(host, this.#session.file ?? "");
    host.watch(statusFile, () => this.#fileIsDue.resolve());
    const untilFileIsDue = async () => {
      await this.#fileIsDue.promise;
      await sleep(host, STATUS_FILE_DELAY_MS);
      this.#fileIsDue = Promise.withResolvers();
    };
    // Claude Code keeps a process ready for the next background session. That is nobody's agent yet.
    while (isInBackground && (await readStatusFile(host, statusFile))?.isSpare !== false) {
      await untilFileIsDue();
    }
    // Claude Code brings its background sessions back by itself.
    this.describe({ isRestorable: this.#session.mode === "tui" && !isInBackground });
    // A background process has waited for its session. A file of another session is from a process that had this pid.
    const first = isInBackground ? undefined : await readStatusFile(host, statusFile);
    const startedAt = first?.sessionId === this.#session.session_id ? first?.startedAt : undefined;
    this.#writer = startWriter({ ...host, startedAt }, controls, () => this.#snapshot());
    this.#startedWriter = await this.#writer;
    this.#started.resolve(this.#startedWriter);
    for (;;) {
      await untilFileIsDue();
      const before = this.#state;
      const file = await readStatusFile(host, statusFile);
      const { session_id, label } = this.#session;
      if (file && file.sessionId === session_id && file.label !== (label ?? null)) {
        this.describe({ label: file.label });
      }
      // An event that came meanwhile is newer than the file.
      if (file && before === this.#state) this.#applyStatusFile(file);
    }
  }

  async stop(how: { isOnPurpose: boolean }): Promise<void> {
    await (await this.#writer)?.stop(how);
  }

  describe(details: Partial<Session>): void {
    this.#session = { ...this.#session, ...details };
    this.#show();
  }

  apply(event: StatusEvent): void {
    this.#state = nextState(this.#state, event);
    for (const [id, release] of this.#waitingHooks) {
      const isOpen = this.#state.requests.some(
        (open) => open.id === id && open.isAnswerable && !open.hasEnded,
      );
      if (isOpen) continue;
      this.#waitingHooks.delete(id);
      release(undefined);
    }
    if (event.type === "state" && event.status === "waiting") {
      this.#host?.after(DRAWN_WITHIN_MS, () => this.apply({ type: "drawn" }));
    }
    this.#cancelQuietTimer?.();
    if (event.type !== "quiet") {
      this.#cancelQuietTimer = this.#host?.after(QUIET_AFTER_MS, () =>
        this.apply({ type: "quiet" }),
      );
    }
    this.#show();
  }

  /** Resolves to an answer from outside, or to nothing once there can be none. */
  ask(request: PermissionRequest): Promise<PermissionAnswer | undefined> {
    return new Promise((resolve) => {
      this.#waitingHooks.set(request.id, resolve);
      this.apply({ type: "request", request });
    });
  }

  answer(id: string, answerTo: (request: PermissionRequest) => PermissionAnswer): void {
    const request = this.#state.requests.find((open) => open.id === id);
    const release = this.#waitingHooks.get(id);
    if (!request || !release) {
      throw new RpcError(
        "refused",
        "Claude Code takes an answer to that question only in its pane",
      );
    }
    this.#waitingHooks.delete(id);
    release(answerTo(request));
  }

  /** No event tells of a command that the user stops, or puts in the background. */
  #applyStatusFile({ hasMoved, hasBackgroundCommand }: StatusFile): void {
    if (hasMoved !== this.#state.hasMoved) {
      this.apply({ type: "session_moved", hasMoved });
    }
    if (this.isIdle && hasBackgroundCommand === (this.#state.backgroundCommands.length === 0)) {
      this.apply({ type: "background_list", commands: hasBackgroundCommand ? ["a command"] : [] });
    }
  }

  #show(): void {
    this.#fileIsDue.resolve();
    this.#startedWriter?.show(this.#snapshot());
  }

  #snapshot(): AgentState {
    // The id that this process knows is of the conversation as it was before it moved.
    const session = this.#state.hasMoved ? { ...this.#session, session_id: null } : this.#session;
    return { activity: activityOf(this.#state), session };
  }
}
