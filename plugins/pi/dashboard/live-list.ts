// The rows that match a filter, kept fresh. Matching is the daemon's: a pushed change is only
// the cue to ask again.

import { matchesKey } from "@earendil-works/pi-tui";
import type { Connection } from "../daemon/connection.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { untilSilent } from "../daemon/silence.ts";
import { isKind, messageOf } from "../../runtime/errors.ts";
import type { Instance } from "../../runtime/protocol.d.ts";
import type { Listing } from "../ui/picker/panel.ts";
import type { Source } from "../ui/picker/picker.ts";
import { repository } from "./cells.ts";
import { nest } from "./nesting.ts";

const RETRY_INTERVAL_MS = 1000;

export class LiveList implements Source {
  readonly #daemon: Daemon;
  readonly #show: (listing: Listing<Instance>) => void;
  #connection?: Connection;
  #filter = "";
  /** Each row's place. It is the daemon's when first seen, and then stays, so that no row moves under the cursor. */
  readonly #places = new Map<string, number>();
  #placesFilter = "";
  #isGrouped = false;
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

  handleInput(data: string): boolean {
    if (!matchesKey(data, "ctrl+g")) return false;
    this.#isGrouped = !this.#isGrouped;
    this.#refresh();
    return true;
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
      .catch((error: unknown) => {
        // Whatever closed the connection has said why.
        if (!isKind(error, "disconnected")) this.#onFailure(messageOf(error));
      })
      .finally(() => {
        this.#loading = undefined;
      });
  }

  async #load(): Promise<void> {
    const connection = this.#connection ?? (await this.#subscribe());
    while (this.#isOutdated && !this.#isClosed) {
      this.#isOutdated = false;
      const filter = this.#filter;
      const request = { filter: { text: filter, best_first: true }, agents: true, remote: true };
      const { instances, problems } = await connection.request("instances.list", request);
      this.#show({
        items: nest(this.#arrange(instances, filter)),
        filter,
        empty: filter ? "No live Pi matches." : "No Pi is running.",
        warnings: problems.map(({ source, message }) => `${source}: ${message}`),
      });
    }
  }

  #arrange(rows: Instance[], filter: string): Instance[] {
    if (filter !== this.#placesFilter) this.#places.clear();
    this.#placesFilter = filter;
    for (const { id } of rows) {
      if (!this.#places.has(id)) this.#places.set(id, this.#places.size);
    }
    const placeOf = ({ id }: Instance) => this.#places.get(id) ?? 0;
    const placed = rows.toSorted((a, b) => placeOf(a) - placeOf(b));
    return this.#isGrouped
      ? placed.toSorted((a, b) => repository(a).localeCompare(repository(b)))
      : placed;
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
    untilSilent(connection).catch((error: unknown) => {
      if (this.#connection === connection) this.#onFailure(messageOf(error));
    });
    await connection.request("instances.subscribe", { live: true, agents: true, remote: true });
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
