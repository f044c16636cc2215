// The rows that match a filter, kept fresh. Order and matching are the daemon's: a pushed change
// is only the cue to ask again.

import type { Connection } from "../daemon/connection.ts";
import type { Daemon } from "../daemon/daemon.ts";
import type { Instance } from "../protocol.d.ts";
import type { Listing } from "../ui/picker/panel.ts";
import type { Source } from "../ui/picker/picker.ts";

const RETRY_MS = 1000;

export class Feed implements Source {
  readonly #daemon: Daemon;
  readonly #show: (listing: Listing<Instance>) => void;
  #connection?: Connection;
  #filter = "";
  #asking?: Promise<void>;
  #outdated = false;
  #retry?: NodeJS.Timeout;
  #closed = false;

  constructor(daemon: Daemon, show: (listing: Listing<Instance>) => void) {
    this.#daemon = daemon;
    this.#show = show;
  }

  setFilter(filter: string): void {
    this.#filter = filter;
    this.#refresh();
  }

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
      this.#show({
        items: instances,
        filter,
        empty: filter ? "No live Pi matches." : "No Pi is running.",
        warnings: problems.map(({ source, message }) => `${source}: ${message}`),
      });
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
    const advice = "Trying again; if it was stopped, any pictl command starts it.";
    this.#show({ items: [], failed: true, empty: `No list: ${cause}. ${advice}` });
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#refresh(), RETRY_MS).unref();
  }
}
