// The rows that match a filter, kept fresh. Order and matching are the daemon's: a pushed change
// is only the cue to ask again.

import type { Connection } from "../daemon/connection.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { messageOf } from "../errors.ts";
import type { Instance } from "../protocol.d.ts";
import type { Listing } from "../ui/picker/panel.ts";
import type { Source } from "../ui/picker/picker.ts";

const RETRY_INTERVAL_MS = 1000;

export class LiveList implements Source {
  readonly #daemon: Daemon;
  readonly #show: (listing: Listing<Instance>) => void;
  #connection?: Connection;
  #filter = "";
  #loading?: Promise<void>;
  #isOutdated = false;
  #retryTimer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(daemon: Daemon, show: (listing: Listing<Instance>) => void) {
    this.#daemon = daemon;
    this.#show = show;
  }

  setFilter(filter: string): void {
    this.#filter = filter;
    this.#refresh();
  }

  async settled(): Promise<void> {
    await this.#loading;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#retryTimer);
    this.#connection?.close();
  }

  #refresh(): void {
    this.#isOutdated = true;
    this.#loading ??= this.#load()
      .catch((error: unknown) => this.#onFailure(messageOf(error)))
      .finally(() => {
        this.#loading = undefined;
      });
  }

  async #load(): Promise<void> {
    const connection = this.#connection ?? (await this.#subscribe());
    while (this.#isOutdated && !this.#isClosed) {
      this.#isOutdated = false;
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

  /** It has a connection of its own, because the daemon polls tmux until a live subscription ends. */
  async #subscribe(): Promise<Connection> {
    const connection = await this.#daemon.open();
    this.#connection = connection;
    if (this.#isClosed) connection.close();
    connection.handlers.onNotification("instances.changed", () => this.#refresh());
    connection.onClose(() => {
      if (this.#connection === connection) {
        this.#onFailure("lost the connection to the pictl daemon");
      }
    });
    await connection.request("instances.subscribe", { live: true, remote: true });
    return connection;
  }

  #onFailure(cause: string): void {
    this.#connection?.close();
    this.#connection = undefined;
    if (this.#isClosed) return;
    const advice = "Trying again; if it was stopped, any pictl command starts it.";
    this.#show({ items: [], failed: true, empty: `No list: ${cause}. ${advice}` });
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.#refresh(), RETRY_INTERVAL_MS).unref();
  }
}
