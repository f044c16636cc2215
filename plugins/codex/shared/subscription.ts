// Listens to one thread, but only while it works. A subscriber keeps a thread loaded, and keeps a
// terminal that resumes it from loading it anew with its own settings and port.

import { nodeHost as host } from "../../node/host.ts";
import { inBackground } from "../../runtime/error-log.ts";
import { sleep } from "../../runtime/host.ts";
import type { Opened, Turn } from "../api.d.ts";
import type { StatusEvent } from "../machine.ts";
import type { Server } from "../server.ts";

/** A thread cannot be resumed until its first prompt has been saved. */
const FIRST_RETRY_MS = 20;
const LONGEST_RETRY_MS = 5000;
/** A turn's outcome follows the status that ends it. */
const OUTCOME_WITHIN_MS = 300;
/** The server announces a resume as soon as it has answered it. */
export const ECHO_WITHIN_MS = 5000;

type Resumed = Opened & { initialTurnsPage: { data: Turn[] } | null };

export class Subscription {
  readonly #server: Server;
  readonly #threadId: string;
  readonly #hear: (event: StatusEvent) => void;
  #isWanted = false;
  #isFollowing = false;
  /** When each resume of ours was answered that the server has yet to announce. */
  readonly #echoesDue: number[] = [];
  #onChange?: () => void;

  constructor(server: Server, threadId: string, hear: (event: StatusEvent) => void) {
    this.#server = server;
    this.#threadId = threadId;
    this.#hear = hear;
  }

  /** The server has not announced a resume of ours, so it would not announce a terminal's. */
  get isUnannounced(): boolean {
    return this.#echoesDue.some((since) => host.now() - since > ECHO_WITHIN_MS);
  }

  want(isWanted: boolean): void {
    this.#isWanted = isWanted;
    this.#onChange?.();
    if (isWanted && !this.#isFollowing) inBackground("subscription", this.#follow());
  }

  /** Call when the server has announced a resume of the thread. Returns whether that was ours. */
  takeEcho(): boolean {
    return this.#echoesDue.shift() !== undefined;
  }

  async #follow(): Promise<void> {
    this.#isFollowing = true;
    let retryMs = FIRST_RETRY_MS;
    while (this.#isWanted) {
      const resumed = await this.#resume().catch(() => undefined);
      if (resumed) {
        await this.#listen(resumed);
      } else {
        await sleep(host, retryMs);
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
      }
    }
    this.#isFollowing = false;
  }

  #resume(): Promise<Resumed> {
    const initialTurnsPage = { limit: 1, itemsView: "full" };
    const params = { threadId: this.#threadId, excludeTurns: true, initialTurnsPage };
    return this.#server.request("thread/resume", params);
  }

  async #listen(resumed: Resumed): Promise<void> {
    this.#echoesDue.push(host.now());
    missedEvents(resumed).forEach(this.#hear);
    while (this.#isWanted || (await this.#isWantedAgain())) {
      await new Promise<void>((resolve) => {
        this.#onChange = resolve;
      });
    }
    const unsubscribing = this.#server.request("thread/unsubscribe", { threadId: this.#threadId });
    // It fails only if the server has gone.
    await unsubscribing.catch(() => undefined);
  }

  async #isWantedAgain(): Promise<boolean> {
    await sleep(host, OUTCOME_WITHIN_MS);
    return this.#isWanted;
  }
}

/** What a subscriber would have heard of the latest turn. The server itself repeats the requests that are open. */
function missedEvents({ thread, sandbox, initialTurnsPage, ...settings }: Resumed): StatusEvent[] {
  const threadId = thread.id;
  const threadSettings = { ...settings, sandboxPolicy: sandbox };
  const events: StatusEvent[] = [
    { method: "thread/settings/updated", params: { threadId, threadSettings } },
    { method: "joined", params: { threadId } },
  ];
  const turn = initialTurnsPage?.data[0];
  if (turn?.status !== "inProgress") return events;
  events.push({ method: "turn/started", params: { threadId, turn } });
  for (const item of turn.items) {
    const params = { threadId, item };
    events.push({ method: "item/started", params });
    const hasEnded = item.status ? item.status !== "inProgress" : item.completedAtMs;
    if (hasEnded) events.push({ method: "item/completed", params });
  }
  return events;
}
