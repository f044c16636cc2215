// The served list of the open tab, kept fresh. A pushed change is only the cue to ask again.

import type { Connection } from "../../runtime/daemon/connection.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { untilSilent } from "../../runtime/daemon/silence.ts";
import { isKind, messageOf } from "../../runtime/errors.ts";
import type { Listing } from "../ui/picker/panel.ts";
import type { Source } from "../ui/picker/picker.ts";
import { Keymap, type Command } from "./keymap.ts";
import { HistoryTab, LiveTab, SCOPE, TasksTab, type Page, type Row, type Tab } from "./tabs.ts";

const RETRY_INTERVAL_MS = 1000;

export class ServedList implements Source {
  show: (listing: Listing<Row>) => void = () => undefined;
  /** The daemon's latest answer for the open tab. */
  page?: Page;
  /** The id of the row under the cursor. */
  selected?: string;
  readonly keymap = new Keymap();
  /** The marked rows of the open tab, as they were last served. The filter may hide some. */
  readonly marked = new Map<string, Row>();
  lastKeyAt = performance.now();
  readonly #daemon: Daemon;
  readonly #tasks = new TasksTab(() => this.tab === this.#tasks && this.#refresh());
  /** The open tab, and then the others in the order in which Tab reaches them. */
  #tabs: [Tab, Tab, Tab] = [new LiveTab(), this.#tasks, new HistoryTab()];
  #connection?: Connection;
  #filter = "";
  #shownFilter?: string;
  #width?: number;
  #loading?: Promise<void>;
  #isOutdated = false;
  #timer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
  }

  get tab(): Tab {
    return this.#tabs[0];
  }

  get nextTab(): Tab {
    return this.#tabs[1];
  }

  get selectedIndex(): number {
    return this.#rows.findIndex(({ id }) => id === this.selected);
  }

  get #rows(): Row[] {
    return this.page?.rows ?? [];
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

  turnTab(isForwards: boolean): void {
    const [open, next, last] = this.#tabs;
    this.#open(isForwards ? [next, last, open] : [last, open, next]);
    this.#refresh();
  }

  tabCommands(): Partial<Record<Command, () => void>> {
    const thenRefresh = (change: () => void) => () => {
      change();
      this.#refresh();
    };
    const commands = Object.entries(this.tab.commands ?? {});
    return Object.fromEntries(commands.map(([name, change]) => [name, thenRefresh(change)]));
  }

  /** The index of the next row below that `isWanted`, going round from the last to the first. */
  nextRow(isWanted: (row: Row) => boolean): number | undefined {
    const wanted = this.#rows.flatMap((row, index) => (isWanted(row) ? [index] : []));
    return wanted.find((index) => index > this.selectedIndex) ?? wanted[0];
  }

  /** Marks the row, or takes its mark away. */
  mark(row: Row | undefined): void {
    if (row && !this.marked.delete(row.id)) this.marked.set(row.id, row);
  }

  /** Marks every row that is listed. If they all were marked, then none is. */
  markAll(): void {
    if (this.#rows.every(({ id }) => this.marked.has(id))) this.marked.clear();
    else this.#rows.forEach((row) => this.marked.set(row.id, row));
  }

  /** An action has ended. */
  outdate(): void {
    this.#tasks.outdate();
    this.#refresh();
  }

  async settled(): Promise<void> {
    await this.#loading;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#connection?.close();
  }

  /** The rows go at once, so that no key acts on those of another tab. */
  #open(tabs: [Tab, Tab, Tab]): void {
    this.#tabs = tabs;
    this.#tasks.outdate();
    this.page = undefined;
    this.marked.clear();
    this.#shownFilter = undefined;
    this.show({ items: [], empty: "" });
  }

  #refresh(): void {
    if (this.#isClosed) return;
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
      const { tab, selected } = this;
      const isRefiltered = filter !== this.#shownFilter;
      const idleMs = performance.now() - this.lastKeyAt;
      const query = { filter, isRefiltered, selected, width: this.#width, idleMs };
      const page = await tab.load(connection, query);
      if (tab !== this.tab) continue;
      this.page = page;
      this.#shownFilter = filter;
      const { rows, empty, failed, problems, refresh_ms } = page;
      rows.filter(({ id }) => this.marked.has(id)).forEach((row) => this.marked.set(row.id, row));
      const warnings = problems.map(({ source, message }) => `${source}: ${message}`);
      if (!this.#refreshAfter(refresh_ms)) return;
      this.show({ items: rows, filter, empty, failed, warnings });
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
    connection.handlers.onNotification("instances.changed", ({ updated, removed }) => {
      this.#tasks.follow(updated, removed);
      removed.forEach((id) => this.marked.delete(id));
      this.#refresh();
    });
    connection.onClose(() => {
      if (this.#connection === connection) {
        this.#onFailure("lost the connection to the pictl daemon");
      }
    });
    untilSilent(connection).catch((error: unknown) => {
      if (this.#connection === connection) this.#onFailure(messageOf(error));
    });
    this.keymap.bindings = await connection.request("views.keys", {});
    const snapshot = await connection.request("instances.subscribe", { live: true, ...SCOPE });
    this.#tasks.outdate();
    this.#tasks.follow(snapshot.instances);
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
