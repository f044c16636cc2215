// The list of /rs: a page at a time, recent days first, and all of them for a search.

import { basename } from "node:path";
import { messageOf } from "../errors.ts";
import { agentDir } from "../paths.ts";
import type { SavedSession } from "../protocol.d.ts";
import type { Listing, Look } from "../ui/picker/panel.ts";
import { pick } from "../ui/picker/picker.ts";
import { age } from "../ui/picker/table.ts";
import { piece } from "../ui/picker/line.ts";
import { shelfOf } from "./claims.ts";
import type { Scene } from "./commands.ts";

const DAY_MS = 86_400_000;
const SECOND_TIER_DAYS = 14;
const SEARCH_MS = 60_000;

/** A row that widens the list. */
interface More {
  text: string;
  widen(): void;
}

type Row = SavedSession | More;

export async function pickSession(
  { pi, core, ctx }: Scene,
  search: string,
): Promise<SavedSession | undefined> {
  const { page, days } = await core.daemon.request("sessions.paging", { agent_dir: agentDir() });
  const tiers =
    days === 0 ? [0] : days < SECOND_TIER_DAYS ? [days, SECOND_TIER_DAYS, 0] : [days, 0];
  const shelf = shelfOf(ctx);
  let [tier, limit, filter] = [0, page, search];
  let show: (listing: Listing<Row>) => void;
  let asking = Promise.resolve();
  let latest = 0;

  const daysShown = () => (filter.trim() ? 0 : (tiers[tier] ?? 0));

  async function load(): Promise<Listing<Row>> {
    const [asked, span] = [filter, daysShown()];
    const request = {
      ...shelf,
      limit,
      search: asked,
      since: span ? Date.now() - span * DAY_MS : null,
    };
    const { sessions, more } = await core.daemon.request("sessions.list", request, {
      timeoutMs: SEARCH_MS,
    });
    // This Pi's own session is no reason to stay on a tier.
    if (span && !more && sessions.every(({ held_by }) => held_by === core.id)) {
      tier++;
      return load();
    }
    const items: Row[] = sessions;
    if (more) items.push({ text: "Load more", widen: () => (limit += page) });
    for (const [next, wider] of span ? [...tiers.entries()].slice(tier + 1) : []) {
      items.push({ text: wider ? `Show ${wider} days` : "Show all", widen: () => (tier = next) });
    }
    return {
      items,
      filter: asked,
      empty: asked ? "No session matches." : "No saved sessions here.",
    };
  }

  /** One question at a time, and none for letters that more have followed. */
  function refresh(): void {
    const own = ++latest;
    const failure = (error: unknown) => ({ items: [], failed: true, empty: messageOf(error) });
    asking = asking.then(async () =>
      own === latest ? show(await load().catch(failure)) : undefined,
    );
  }

  const chosen = await pick<Row>(pi, ctx, {
    look: lookOf(core.id, daysShown),
    filter,
    open(onListing) {
      show = onListing;
      const setFilter = (typed: string) => {
        [filter, limit] = [typed, page];
        refresh();
      };
      return { setFilter, settled: () => asking };
    },
    choose(row) {
      if ("path" in row) {
        return row.flaw
          ? Promise.reject(new Error("That file is damaged, and is left as it is."))
          : Promise.resolve(true);
      }
      row.widen();
      refresh();
      return Promise.resolve(false);
    },
  });
  return chosen && "path" in chosen ? chosen : undefined;
}

export function titleOf({ name, label, first_message, id, path }: SavedSession): string {
  return name ?? label ?? first_message ?? id ?? basename(path);
}

export function size(bytes: number): string {
  const units = Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 });
  const [unit, length] = units.find(([, length]) => bytes >= length) ?? ["B", 1];
  const amount = bytes / length;
  return `${amount.toFixed(amount < 10 && length > 1 ? 1 : 0)} ${unit}`;
}

function lookOf(ownId: string, days: () => number): Look<Row> {
  const saved = (row: Row) => row as SavedSession;
  const title = (row: Row) =>
    saved(row).flaw
      ? [piece("damaged: ", "error"), piece(titleOf(saved(row)), "muted")]
      : [piece(titleOf(saved(row)), "text", Boolean(saved(row).name))];
  return {
    name: "Saved sessions",
    placeholder: "type to search",
    hints: ["enter resume", "esc close", "↑↓ move", "⦿ open elsewhere", "* this Pi"],
    columns: [
      {
        title: "AGE",
        least: 4,
        importance: 2,
        cell: (row, now) => [piece(age(saved(row).modified, now), "muted")],
      },
      {
        title: "SIZE",
        least: 7,
        importance: 1,
        cell: (row) => [piece(size(saved(row).size), "muted")],
      },
      { title: "SESSION", least: 10, importance: 3, cell: title },
    ],
    // Where a row that widens the list was, the first new session is selected.
    key: (row) => ("path" in row ? row.path : undefined),
    since: (row) => ("path" in row ? row.modified : null),
    mark: (row) => ("text" in row ? "▼" : !row.held_by ? "" : row.held_by === ownId ? "*" : "⦿"),
    detail: (row) =>
      "path" in row ? [piece(row.snippet ?? row.first_message ?? "", "muted")] : [],
    summary: () => [piece(days() ? ` · last ${days()} days` : " · all", "muted")],
    banner: (row) => ("text" in row ? [piece(row.text, "accent")] : undefined),
  };
}
