// A list in an overlay, with a filter: what the keys do.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Input, matchesKey, type Component, type KeyId } from "@earendil-works/pi-tui";
import { messageOf } from "../../errors.ts";
import { screenOf, showOverlay } from "../overlay.ts";
import { drawPanel, type Listing, type Look } from "./panel.ts";

const WIDEST = 116;
const MOVES: [KeyId, number][] = [
  ["up", -1],
  ["ctrl+p", -1],
  ["down", 1],
  ["ctrl+n", 1],
  ["pageUp", -10],
  ["pageDown", 10],
];

/** Where the rows come from. */
export interface Source {
  setFilter(filter: string): void;
  /** Resolves once what is shown answers all that has been typed. */
  settled(): Promise<void>;
  close?(): void;
}

export interface Picker<Item> {
  look: Look<Item>;
  filter: string;
  open(show: (listing: Listing<Item>) => void): Source;
  /** Resolves to whether that is the end of the picker. A rejection is shown in it. */
  choose(item: Item): Promise<boolean>;
}

/** Resolves when it closes, to the item that closed it. */
export function pick<Item>(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  picker: Picker<Item>,
): Promise<Item | undefined> {
  const { promise, resolve } = Promise.withResolvers<Item | undefined>();
  const tui = screenOf(ctx);
  const { theme } = ctx.ui;
  const { look } = picker;
  const input = new Input();
  input.handleInput(picker.filter.trim());
  let listing: Listing<Item> = { items: [], empty: "Loading…" };
  let selected = 0;
  let mostRows = 0;
  let refusal: string | undefined;
  let ageTimer: NodeJS.Timeout | undefined;
  let open = true;

  const select = (at: number) => (selected = Math.max(0, Math.min(at, listing.items.length - 1)));

  function show(next: Listing<Item>): void {
    const before = listing.items[selected];
    const key = before && look.key(before);
    const refiltered = next.filter !== listing.filter;
    listing = next;
    const moved = next.items.findIndex((item) => key && look.key(item) === key);
    select(refiltered ? 0 : moved >= 0 ? moved : selected);
    mostRows = Math.max(mostRows, next.items.length);
    redraw();
  }

  /** Now, and again when an age on the screen will have changed. */
  function redraw(): void {
    tui.requestRender();
    const isYoung = (item: Item) => Date.now() - (look.since(item) ?? 0) < 60_000;
    clearTimeout(ageTimer);
    if (open) ageTimer = setTimeout(redraw, listing.items.some(isYoung) ? 1000 : 30_000).unref();
  }

  async function choose(): Promise<void> {
    // Enter may have come faster than the answer to the letters before it.
    if (listing.filter !== input.getValue()) await source.settled();
    const item = listing.items[selected];
    if (!item || !open || !(await picker.choose(item))) return;
    resolve(item);
    overlay.close();
  }

  const panel: Component = {
    invalidate: () => undefined,
    render(width) {
      const view = { look, listing, selected, mostRows, refusal, now: Date.now() };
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
        choose().catch((error: unknown) => {
          refusal = messageOf(error);
          redraw();
        });
      } else {
        input.handleInput(data);
        source.setFilter(input.getValue());
      }
    },
  };

  const source = picker.open(show);
  source.setFilter(input.getValue());
  const overlay = showOverlay(pi, tui, panel, { width: WIDEST }, () => {
    open = false;
    clearTimeout(ageTimer);
    source.close?.();
    resolve(undefined);
  });
  return promise;
}
