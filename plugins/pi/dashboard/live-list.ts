// The served list, kept fresh. A pushed change is only the cue to ask again.

import { matchesKey } from "@earendil-works/pi-tui";
import type { Connection } from "../../runtime/daemon/connection.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { untilSilent } from "../../runtime/daemon/silence.ts";
import { isKind, messageOf } from "../../runtime/errors.ts";
import type { ListView, RowView } from "../../runtime/protocol.d.ts";
import type { Listing } from "../ui/picker/panel.ts";
import type { Source } from "../ui/picker/picker.ts";

const RETRY_INTERVAL_MS = 1000;
const SCOPE = { agents: true, remote: true };

export class LiveList implements Source {
  show: (listing: Listing<RowView>) => void = () => undefined;
  /** The daemon's latest answer. */
  view?: ListView;
  /** The id of the row under the cursor. */
  selected?: string;
  readonly #daemon: Daemon;
  #connection?: Connection;
  #filter = "";
  #shownFilter?: string;
  #keepsOrder = true;
  #isGrouped = false;
  #width?: number;
  #loading?: Promise<void>;
  #isOutdated = false;
  #timer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
  }

  get isUnfiltered(): boolean {
    return this.#filter === "";
  }

  get isBehindFilter(): boolean {
    return this.#loading !== undefined && this.#filter !== this.#shownFilter;
  }

  setFilter(filter: string): void {
    this.#filter = filter;
    this.#refresh();
  }

  setWidth(width: number): void {
    if (width === this.#width) return;
    this.#width = width;
    this.#refresh();
  }

  handleInput(data: string): boolean {
    if (matchesKey(data, "ctrl+g")) this.#isGrouped = !this.#isGrouped;
    else if (matchesKey(data, "ctrl+l")) this.#keepsOrder = false;
    else return false;
    this.#refresh();
    return true;
  }

  async settled(): Promise<void> {
    await this.#loading;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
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
      const isRefiltered = filter !== this.#shownFilter;
      const order = this.#keepsOrder && !isRefiltered ? this.view?.order : undefined;
      const selected = isRefiltered ? undefined : this.selected;
      this.#keepsOrder = true;
      const request = { filter, order, selected, grouped: this.#isGrouped, width: this.#width };
      this.view = await connection.request("views.list", { ...request, ...SCOPE });
      this.#shownFilter = filter;
      const { rows, empty, problems, refresh_ms } = this.view;
      const warnings = problems.map(({ source, message }) => `${source}: ${message}`);
      if (!this.#refreshAfter(refresh_ms)) return;
      this.show({ items: rows, filter, empty, warnings });
    }
  }

  /** Returns false if the list has been closed. */
  #refreshAfter(delayMs: number): boolean {
    clearTimeout(this.#timer);
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#refresh(), delayMs).unref();
    return !this.#isClosed;
  }

  /** The list has a connection of its own, because the daemon polls tmux until a live subscription ends. */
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
    await connection.request("instances.subscribe", { live: true, ...SCOPE });
    return connection;
  }

  #onFailure(cause: string): void {
    this.#connection?.close();
    this.#connection = undefined;
    if (!this.#refreshAfter(RETRY_INTERVAL_MS)) return;
    const advice = "Trying again; if it was stopped, any pictl command starts it.";
    this.show({ items: [], failed: true, empty: `No list: ${cause}. ${advice}` });
  }
}
