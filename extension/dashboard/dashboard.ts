// What the keys do.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Input, matchesKey, type Component, type KeyId } from "@earendil-works/pi-tui";
import type { Core } from "../core.ts";
import { Feed, type Listing } from "./feed.ts";
import { screenOf, showOverlay } from "./overlay.ts";
import { drawPanel } from "./panel.ts";

const WIDEST = 116;
const MOVES: [KeyId, number][] = [
  ["up", -1],
  ["ctrl+p", -1],
  ["down", 1],
  ["ctrl+n", 1],
  ["pageUp", -10],
  ["pageDown", 10],
];

export function openDashboard(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  core: Core,
  filter: string,
): void {
  const tui = screenOf(ctx);
  const { theme } = ctx.ui;
  const input = new Input();
  input.handleInput(filter.trim());
  let listing: Listing = { state: "connecting" };
  let selected = 0;
  let mostRows = 0;
  let refusal: string | undefined;
  let ageTimer: NodeJS.Timeout | undefined;
  let open = true;

  const rows = () => (listing.state === "live" ? listing.rows : []);
  const select = (at: number) => (selected = Math.max(0, Math.min(at, rows().length - 1)));

  function show(next: Listing): void {
    const id = rows()[selected]?.id;
    const refiltered = listing.state === "live" && "filter" in next && next.filter !== listing.filter;
    listing = next;
    const moved = rows().findIndex((row) => row.id === id);
    select(moved >= 0 ? moved : refiltered ? 0 : selected);
    mostRows = Math.max(mostRows, rows().length);
    redraw();
  }

  /** Now, and again when an age on the screen will have changed. */
  function redraw(): void {
    tui.requestRender();
    const inSeconds = rows().some((row) => Date.now() - (row.status_since ?? 0) < 60_000);
    clearTimeout(ageTimer);
    if (open) ageTimer = setTimeout(redraw, inSeconds ? 1000 : 30_000).unref();
  }

  async function jump(): Promise<void> {
    // Enter may have come faster than the answer to the letters before it.
    if (listing.state !== "live" || listing.filter !== input.getValue()) await feed.settled();
    const target = rows()[selected]?.id;
    if (!target || !open) return;
    if (target !== core.id) {
      const { tmux } = core.reporter.record;
      const caller = { from_pane: tmux?.pane, from_socket: tmux?.socket };
      await core.daemon.request("instances.jump", { target, ...caller });
    }
    overlay.close();
  }

  const panel: Component = {
    invalidate: () => undefined,
    render(width) {
      const view = { listing, selected, mostRows, refusal, ownId: core.id, now: Date.now() };
      return drawPanel({ ...view, filter: input.getValue() }, theme, width, tui.terminal.rows);
    },
    handleInput(data) {
      refusal = undefined;
      const move = MOVES.find(([key]) => matchesKey(data, key));
      if (move) {
        select(selected + move[1]);
      } else if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) {
        overlay.close();
      } else if (matchesKey(data, "enter")) {
        jump().catch((error: unknown) => {
          refusal = (error as Error).message;
          redraw();
        });
      } else {
        input.handleInput(data);
        feed.setFilter(input.getValue());
      }
    },
  };

  const feed = new Feed(core.daemon, input.getValue(), show);
  const overlay = showOverlay(pi, tui, panel, { width: WIDEST }, () => {
    open = false;
    clearTimeout(ageTimer);
    feed.close();
  });
}
