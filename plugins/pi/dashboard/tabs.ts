// What each tab of /dashboard asks the daemon for, and when.

import { isDeepStrictEqual } from "node:util";
import type { Connection } from "../../runtime/daemon/connection.ts";
import { messageOf } from "../../runtime/errors.ts";
import type {
  Instance,
  Offer,
  Piece,
  Problem,
  RowView,
  Task,
  TaskList,
  Timing,
} from "../../runtime/protocol.d.ts";
import type { Command } from "./keymap.ts";

export const SCOPE = { agents: true, remote: true };
/** git is run in every worktree, and another machine may be asked. */
const SLOW = { background: true, timeoutMs: 120_000 };

/** A row of any tab. */
export interface Row {
  id: string;
  /** What a question about several rows calls it. */
  name: string;
  line: Piece[];
  facts: Piece[];
  actions: Offer[];
  live?: RowView;
  task?: Task;
}

/** All that a tab shows. */
export interface Page {
  rows: Row[];
  empty: string;
  problems: Problem[];
  refresh_ms: number;
  failed?: boolean;
  titles?: Piece[];
  summary?: Piece[];
  /** Those that work with no row selected. */
  actions?: Offer[];
  timing?: Timing;
}

export interface Query {
  filter: string;
  isRefiltered: boolean;
  selected?: string;
  width?: number;
  /** How long ago the last key came. */
  idleMs: number;
}

export interface Tab {
  readonly title: string;
  /** What the hint of the key that opens it calls it. */
  readonly name: string;
  load(connection: Connection, query: Query): Promise<Page>;
  /** What the commands do that only this tab has. */
  readonly commands?: Partial<Record<Command, () => void>>;
}

export class LiveTab implements Tab {
  readonly title = "Live agents";
  readonly name = "live";
  #order?: string[];
  #keepsOrder = true;
  #isGrouped = false;
  readonly commands = {
    group: () => {
      this.#isGrouped = !this.#isGrouped;
    },
    sort: () => {
      this.#keepsOrder = false;
    },
  };

  async load(connection: Connection, query: Query): Promise<Page> {
    const { filter, isRefiltered, width } = query;
    const order = this.#keepsOrder && !isRefiltered ? this.#order : undefined;
    const selected = isRefiltered ? undefined : query.selected;
    this.#keepsOrder = true;
    const request = { filter, order, selected, grouped: this.#isGrouped, width, ...SCOPE };
    const view = await connection.request("views.list", request);
    this.#order = view.order;
    const rows = view.rows.map((live) => {
      const { instance, line, cells, actions } = live;
      const name = cells.task.map(({ text }) => text).join("");
      return { id: instance.id, name, line, facts: cells.facts, actions, live };
    });
    return { ...view, rows };
  }
}

/** git is asked on the side, so that no key waits for it. Each load only lays its last answer out. */
export class TasksTab implements Tab {
  readonly title = "Tasks";
  readonly name = "tasks";
  readonly #onListed: () => void;
  /** The work of each live row, by its id. */
  readonly #work = new Map<string, Instance["work"]>();
  /** The last answer, or why there was none. */
  #list?: TaskList | string;
  #isListing = false;
  #isOutdated = true;
  #askedAt = 0;

  constructor(onListed: () => void) {
    this.#onListed = onListed;
  }

  outdate(): void {
    this.#isOutdated = true;
  }

  /** Takes note of the live rows that have changed or gone. */
  follow(updated: Instance[], removed: string[] = []): void {
    for (const { id, work } of [...updated, ...removed.map((id) => ({ id, work: null }))]) {
      if (!isDeepStrictEqual(work ?? undefined, this.#work.get(id))) this.outdate();
      if (work) this.#work.set(id, work);
      else this.#work.delete(id);
    }
  }

  async load(connection: Connection, { filter, width, idleMs }: Query): Promise<Page> {
    const known = this.#list;
    const list = typeof known === "object" ? known : { tasks: [], problems: [] };
    const view = await connection.request("views.tasks", { filter, width, list });
    const isDue = performance.now() - this.#askedAt >= view.refresh_ms;
    if (this.#isOutdated || (isDue && idleMs < view.timing.attended_for_ms)) this.#ask(connection);
    const failed = typeof known === "string";
    const empty = known ? view.empty : "Loading…";
    return {
      ...view,
      rows: view.rows.map((row) => ({ ...row, id: row.task.id, name: row.task.name })),
      problems: list.problems,
      empty: failed ? `No list: ${known}` : empty,
      failed,
    };
  }

  #ask(connection: Connection): void {
    if (this.#isListing) return;
    this.#isListing = true;
    this.#isOutdated = false;
    this.#askedAt = performance.now();
    const take = (list: TaskList | string) => {
      this.#list = list;
      this.#isListing = false;
      this.#onListed();
    };
    connection
      .request("tasks.list", { remote: true }, SLOW)
      .then(take, (error: unknown) => take(messageOf(error)));
  }
}

export class HistoryTab implements Tab {
  readonly title = "History";
  readonly name = "history";

  async load(connection: Connection, { width }: Query): Promise<Page> {
    const view = await connection.request("views.history", { width, remote: true }, SLOW);
    const rows = view.lines.map((line, at) => ({
      id: String(at),
      name: "",
      line,
      facts: [],
      actions: [],
    }));
    return { ...view, rows };
  }
}
