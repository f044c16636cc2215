// The rows that match a filter, kept fresh. Order and matching are the daemon's: a pushed change
// is only the cue to ask again.

import type { Connection } from "../daemon/connection.ts";
import type { Daemon } from "../daemon/daemon.ts";
import type { Instance, Problem } from "../protocol.d.ts";

const RETRY_MS = 1000;

export type Listing =
  | { state: "connecting" }
  | { state: "lost"; cause: string }
  | { state: "live"; filter: string; rows: Instance[]; problems: Problem[] };

export class Feed {
  readonly #daemon: Daemon;
  readonly #show: (listing: Listing) => void;
  #connection?: Connection;
  #filter: string;
  #asking?: Promise<void>;
  #outdated = false;
  #retry?: NodeJS.Timeout;
  #closed = false;

  constructor(daemon: Daemon, filter: string, show: (listing: Listing) => void) {
    this.#daemon = daemon;
    this.#filter = filter;
    this.#show = show;
    this.#refresh();
  }

  setFilter(filter: string): void {
    if (filter === this.#filter) return;
    this.#filter = filter;
    this.#refresh();
  }

  /** Resolves once what is shown answers all that has been typed. */
  async settled(): Promise<void> {
    await this.#asking;
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.#connection?.close();
  }

  #refresh(): void {
    this.#outdated = true;
    this.#asking ??= this.#ask()
      .catch((error: unknown) => this.#lose((error as Error).message))
      .finally(() => (this.#asking = undefined));
  }

  async #ask(): Promise<void> {
    const connection = this.#connection ?? (await this.#subscribe());
    while (this.#outdated && !this.#closed) {
      this.#outdated = false;
      const filter = this.#filter;
      const request = { filter: { text: filter }, remote: true };
      const { instances, problems } = await connection.request("instances.list", request);
      this.#show({ state: "live", filter, rows: instances, problems });
    }
  }

  /** On a connection of its own, for the daemon polls tmux until a live subscription ends. */
  async #subscribe(): Promise<Connection> {
    const connection = await this.#daemon.open();
    this.#connection = connection;
    if (this.#closed) connection.close();
    connection.handlers.onNotification("instances.changed", () => this.#refresh());
    connection.onClose(() => {
      if (this.#connection === connection) this.#lose("lost the connection to the pictl daemon");
    });
    await connection.request("instances.subscribe", { live: true, remote: true });
    return connection;
  }

  #lose(cause: string): void {
    this.#connection?.close();
    this.#connection = undefined;
    if (this.#closed) return;
    this.#show({ state: "lost", cause });
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#refresh(), RETRY_MS).unref();
  }
}
