// A list in an overlay, with a filter: what the keys do.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Input, matchesKey, type Component, type KeyId } from "@earendil-works/pi-tui";
import { messageOf } from "../../../runtime/errors.ts";
import { screenOf, showOverlay } from "../overlay.ts";
import { MAX_FILTER_LENGTH, typeInto } from "../typing.ts";
import { drawPanel, type Listing, type ListStyle, type PreviewView } from "./panel.ts";

const MAX_WIDTH = 116;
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
  /** Returns false for a key that means nothing to it. */
  handleInput?(data: string): boolean;
  close?(): void;
}

/** Shows more about the selected row, and may take the keys for it. */
export interface Preview<Item> {
  /** `isByUser` is false if a change of the list has caused it. */
  select(item: Item | undefined, isByUser: boolean): void;
  view(): PreviewView;
  /** Returns false for a key that is the list's. */
  handleInput(data: string): boolean;
  close(): void;
}

/** What a preview may ask of its picker. */
export interface PickerControls {
  redraw(): void;
  showFailure(text: string): void;
  showNotice(text: string | undefined): void;
  /** Moves the selection to the row at this index. */
  select(index: number): void;
  /** Handles a key as if it came now. */
  press(data: string): void;
  /** Chooses the selected row, as Enter does. */
  choose(): void;
}

export interface Picker<Item> {
  style: ListStyle<Item>;
  filter: string;
  open(show: (listing: Listing<Item>) => void): Source;
  preview?(picker: PickerControls): Preview<Item>;
  /** Returns whether that is the end of the picker. An error is shown in it. */
  choose(item: Item): boolean | Promise<boolean>;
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
  const { style } = picker;
  const input = new Input();
  let listing: Listing<Item> = { items: [], empty: "Loading…" };
  let selected = 0;
  let maxRows = 0;
  let failure = typeInto(input, picker.filter.trim(), MAX_FILTER_LENGTH);
  let notice: string | undefined;
  let ageTimer: NodeJS.Timeout | undefined;
  let isOpen = true;

  function select(index: number, isByUser: boolean): void {
    selected = Math.max(0, Math.min(index, listing.items.length - 1));
    preview?.select(listing.items[selected], isByUser);
  }

  function show(next: Listing<Item>): void {
    const before = listing.items[selected];
    const key = before && style.key(before);
    const refiltered = next.filter !== listing.filter;
    listing = next;
    const moved = next.items.findIndex((item) => key && style.key(item) === key);
    if (refiltered) select(0, true);
    else select(moved >= 0 ? moved : selected, false);
    maxRows = Math.max(maxRows, next.items.length);
    redraw();
  }

  /** Now, and again when an age on the screen will have changed. */
  function redraw(): void {
    tui.requestRender();
    const isYoung = (item: Item) => Date.now() - (style.since?.(item) ?? 0) < 60_000;
    clearTimeout(ageTimer);
    if (isOpen) ageTimer = setTimeout(redraw, listing.items.some(isYoung) ? 1000 : 30_000).unref();
  }

  async function choose(): Promise<void> {
    // Enter may have come faster than the answer to the letters before it.
    if (listing.filter !== input.getValue()) await source.settled();
    const item = listing.items[selected];
    if (!item || !isOpen || !(await picker.choose(item))) return;
    resolve(item);
    overlay.close();
  }

  const controls: PickerControls = {
    redraw,
    select: (index) => select(index, true),
    press(data) {
      if (isOpen) panel.handleInput?.(data);
      redraw();
    },
    showFailure(text) {
      failure = text;
      notice = undefined;
      redraw();
    },
    showNotice(text) {
      failure = undefined;
      notice = text;
      redraw();
    },
    choose() {
      choose().catch((error: unknown) => controls.showFailure(messageOf(error)));
    },
  };
  const preview = picker.preview?.(controls);

  const panel: Component = {
    invalidate: () => undefined,
    render(width) {
      const view = { style, listing, selected, maxRows, failure, notice, now: Date.now() };
      return drawPanel(
        { ...view, filter: input, preview: preview?.view() },
        theme,
        width,
        tui.terminal.rows,
      );
    },
    handleInput(data) {
      failure = undefined;
      notice = undefined;
      if (preview?.handleInput(data) || source.handleInput?.(data)) return;
      const move = MOVES.find(([key]) => matchesKey(data, key));
      if (move) {
        select(selected + move[1], true);
      } else if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) {
        overlay.close();
      } else if (matchesKey(data, "enter")) {
        controls.choose();
      } else {
        failure = typeInto(input, data, MAX_FILTER_LENGTH);
        source.setFilter(input.getValue());
      }
    },
  };

  const source = picker.open(show);
  source.setFilter(input.getValue());
  const overlay = showOverlay(pi, tui, panel, { width: MAX_WIDTH }, () => {
    isOpen = false;
    clearTimeout(ageTimer);
    source.close?.();
    preview?.close();
    resolve(undefined);
  });
  return promise;
}
