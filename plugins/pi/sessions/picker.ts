// The list of /rs: a page at a time, recent days first, and all of them for a search.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../runtime/errors.ts";
import type { ListTrees, SavedSession, SessionPage } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import { agentDir } from "../storage/paths.ts";
import type { Listing } from "../ui/picker/panel.ts";
import { pick, type Source } from "../ui/picker/picker.ts";
import { sessionDirsOf } from "./claims.ts";
import { isSession, sessionListStyle, type Row } from "./rows.ts";

const DAY_MS = 86_400_000;
const SECOND_SPAN_DAYS = 14;
const ALL_DAYS = 0;
const SEARCH_TIMEOUT_MS = 60_000;

export async function pickSession(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  search: string,
): Promise<SavedSession | undefined> {
  const { page, days } = await core.daemon.request("sessions.paging", { agent_dir: agentDir() });
  const list = new SessionList(core, sessionDirsOf(ctx), page, spansFrom(days));
  const chosen = await pick<Row>(pi, ctx, {
    style: sessionListStyle(core.id, () => list.days),
    filter: search,
    open(show) {
      list.show = show;
      return list;
    },
    choose(row) {
      if (isSession(row) && row.flaw) {
        throw new Error("That file is damaged, and is left as it is.");
      }
      if (!isSession(row)) row.extend();
      return isSession(row);
    },
  });
  return chosen && isSession(chosen) ? chosen : undefined;
}

/** The numbers of days that the list can reach back, the shortest first. */
function spansFrom(days: number): number[] {
  if (days === ALL_DAYS) return [ALL_DAYS];
  return days < SECOND_SPAN_DAYS ? [days, SECOND_SPAN_DAYS, ALL_DAYS] : [days, ALL_DAYS];
}

class SessionList implements Source {
  show: (listing: Listing<Row>) => void = () => undefined;
  readonly #core: Core;
  readonly #dirs: ListTrees;
  readonly #pageSize: number;
  /** The first is the one in use. */
  #spans: number[];
  #limit: number;
  #filter = "";
  #lastLoad = Promise.resolve();
  #refreshCount = 0;

  constructor(core: Core, dirs: ListTrees, pageSize: number, spans: number[]) {
    this.#core = core;
    this.#dirs = dirs;
    this.#pageSize = pageSize;
    this.#limit = pageSize;
    this.#spans = spans;
  }

  get days(): number {
    return this.#filter.trim() ? ALL_DAYS : (this.#spans[0] ?? ALL_DAYS);
  }

  setFilter(filter: string): void {
    this.#filter = filter;
    this.#limit = this.#pageSize;
    this.#refresh();
  }

  settled(): Promise<void> {
    return this.#lastLoad;
  }

  /** There is one request at a time, and none for letters that more letters have followed. */
  #refresh(): void {
    this.#refreshCount += 1;
    const own = this.#refreshCount;
    const failure = (error: unknown) => ({ items: [], failed: true, empty: messageOf(error) });
    this.#lastLoad = this.#lastLoad.then(async () => {
      if (own === this.#refreshCount) this.show(await this.#load().catch(failure));
    });
  }

  async #load(): Promise<Listing<Row>> {
    const filter = this.#filter;
    const { days } = this;
    const since = days === ALL_DAYS ? null : Date.now() - days * DAY_MS;
    const { sessions, more } = await this.#search(filter, since);

    const hasOnlyOwnSession = !more && sessions.every(({ held_by }) => held_by === this.#core.id);
    if (days !== ALL_DAYS && hasOnlyOwnSession) {
      this.#spans = this.#spans.slice(1);
      return this.#load();
    }
    const items: Row[] = sessions;
    if (more) items.push({ text: "Load more", extend: () => this.#addPage() });
    const longerSpans = days === ALL_DAYS ? [] : this.#spans.slice(1);
    for (const span of longerSpans) {
      const text = span === ALL_DAYS ? "Show all" : `Show ${span} days`;
      items.push({ text, extend: () => this.#useSpan(span) });
    }
    const empty = filter ? "No session matches." : "No saved sessions here.";
    return { items, filter, empty };
  }

  #search(words: string, since: number | null): Promise<SessionPage> {
    const request = { ...this.#dirs, words, limit: this.#limit, since };
    return this.#core.daemon.request("sessions.list", request, { timeoutMs: SEARCH_TIMEOUT_MS });
  }

  #addPage(): void {
    this.#limit += this.#pageSize;
    this.#refresh();
  }

  #useSpan(days: number): void {
    this.#spans = this.#spans.slice(Math.max(0, this.#spans.indexOf(days)));
    this.#refresh();
  }
}
