// Draws a picker. Pure: a view and a size in, lines out.

import type { Theme } from "@earendil-works/pi-coding-agent";
import { sliceByColumn, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { table, type Column } from "./table.ts";
import { cut, fit, piece, widthOf, type Line } from "./line.ts";

/** How one kind of list is shown. */
export interface ListStyle<Item> {
  name: string;
  placeholder: string;
  /** The last are left out first. */
  hints: string[];
  columns: Column<Item>[];
  /** The selection follows this, not the position. */
  key(item: Item): string | undefined;
  /** The moment that its age counts from. */
  since(item: Item): number | null | undefined;
  /** One character before the row. */
  mark(item: Item): string;
  /** A line about the selected row. */
  detail(item: Item): Line;
  /** More for the title. */
  summary(items: Item[]): Line;
  /** A row that is not laid out in columns. */
  banner?(item: Item): Line | undefined;
}

export interface Listing<Item> {
  items: Item[];
  /** The filter that they answer. */
  filter?: string;
  /** What to say if there are none. */
  empty: string;
  failed?: boolean;
  warnings?: string[];
}

export interface View<Item> {
  style: ListStyle<Item>;
  listing: Listing<Item>;
  filter: string;
  selected: number;
  /** The most rows that there have been, so that the panel keeps still while it is filtered. */
  maxRows: number;
  /** Why the last choice failed. */
  failure?: string;
  now: number;
}

export type Colors = Pick<Theme, "fg" | "bg" | "bold" | "inverse" | "getBgAnsi">;

/** A line inside the border. When the terminal is short, the least important go first. */
interface PanelLine {
  line: Line;
  importance: number;
  highlighted?: boolean;
}

/** The lines around the rows: border, filter, titles, detail and three blank ones. */
const FRAME_HEIGHT = 8;
const MIN_ROWS = 3;
const BLANK: PanelLine = { line: [], importance: 0 };

export function drawPanel<Item>(
  view: View<Item>,
  theme: Colors,
  width: number,
  height: number,
): string[] {
  const padding = " ".repeat(width >= 70 ? 2 : 1);
  const room = Math.max(1, width - 2 - 2 * padding.length);
  const notes = notices(view, room);
  const spare = Math.max(height - FRAME_HEIGHT - notes.length - 2, Math.min(height - 5, 6), 1);
  const capacity = Math.min(spare, Math.max(MIN_ROWS, view.maxRows));
  const chosen = view.listing.items[view.selected];

  const panelLines: PanelLine[] = [
    BLANK,
    { line: filterLine(view, room), importance: 4 },
    BLANK,
    ...body(view, room, capacity),
    BLANK,
    { line: chosen ? view.style.detail(chosen) : [], importance: 2 },
    ...notes,
  ];
  while (panelLines.length > Math.max(1, height - 2)) {
    const lowest = panelLines.reduce((a, b) => (b.importance < a.importance ? b : a));
    panelLines.splice(panelLines.lastIndexOf(lowest), 1);
  }

  const paint = (line: Line) =>
    line.map(({ text, color, bold }) => theme.fg(color, bold ? theme.bold(text) : text)).join("");
  const tint = (line: Line) => theme.bg("customMessageBg", paint(line));
  // A theme that follows the terminal has no backgrounds until the terminal has told its colours.
  const highlight = (line: Line) =>
    theme.getBgAnsi("selectedBg") === theme.getBgAnsi("customMessageBg")
      ? theme.inverse(line.map(({ text }) => text).join(""))
      : theme.bg("selectedBg", paint(line));
  if (width < 8 || height < 3) {
    return panelLines.slice(0, height).map(({ line }) => tint(fit(line, width)));
  }

  const side = tint([piece("│", "borderAccent")]);
  const inside = ({ line, highlighted }: PanelLine) => {
    const lead = piece(highlighted ? "›".padEnd(padding.length) : padding, "accent", true);
    const padded = [lead, ...fit(line, room), piece(padding)];
    return side + (highlighted ? highlight(padded) : tint(padded)) + side;
  };
  return [
    tint(border("╭", title(view), "╮", width)),
    ...panelLines.map(inside),
    tint(border("╰", hints(view.style.hints, width - 6), "╯", width)),
  ];
}

/** The titles, and `capacity` lines for the rows or for why there are none. */
function body<Item>(
  { style, listing, selected, now }: View<Item>,
  room: number,
  capacity: number,
): PanelLine[] {
  const { items } = listing;
  const first = Math.max(0, Math.min(selected - (capacity >> 1), items.length - capacity));
  const tabular = items.filter((item) => !style.banner?.(item));
  const [titles = [], ...lines] = table(style.columns, tabular, Math.max(1, room - 2), now);
  const listed = items.slice(first, first + capacity).map((item, offset): PanelLine => {
    const highlighted = first + offset === selected;
    const cells = style.banner?.(item) ?? lines[tabular.indexOf(item)] ?? [];
    const line = [piece(style.mark(item).padEnd(2), "accent", true), ...cells];
    return { line, highlighted, importance: highlighted ? 6 : 3 };
  });
  const panelLines =
    items.length > 0
      ? [{ line: [piece("  "), ...titles], importance: 1 }, ...listed]
      : paragraph(listing.empty, listing.failed ? "error" : "muted", room);
  return [
    ...panelLines,
    ...Array<PanelLine>(Math.max(0, capacity + 1 - panelLines.length)).fill(BLANK),
  ];
}

function notices<Item>({ listing, failure }: View<Item>, room: number): PanelLine[] {
  if (failure) return paragraph(failure, "error", room);
  const warnings = listing.warnings?.slice(0, 2) ?? [];
  return warnings.map((warning) => ({ line: [piece(warning, "warning")], importance: 2 }));
}

function paragraph(text: string, color: "muted" | "error", room: number): PanelLine[] {
  const lines = wrapTextWithAnsi(piece(text).text, room).slice(0, 4);
  return lines.map((line) => ({ line: [piece(line, color)], importance: 5 }));
}

/** Pi's input component edits the text, but would draw a cursor that competes with the highlight. */
function filterLine<Item>({ filter, style }: View<Item>, room: number): Line {
  if (!filter) return [piece("/ ", "accent"), piece(style.placeholder, "muted")];
  const { text } = piece(filter);
  const hidden = Math.max(0, visibleWidth(text) - (room - 2));
  return [piece("/ ", "accent"), piece(sliceByColumn(text, hidden, room, true))];
}

function title<Item>({ style, listing: { items }, selected }: View<Item>): Line {
  const count = items.filter((item) => !style.banner?.(item)).length;
  const place = count > 0 ? ` · ${Math.min(selected + 1, count)} of ${count}` : "";
  return [piece(style.name, "accent", true), piece(place, "muted"), ...style.summary(items)];
}

function hints(all: string[], room: number): Line {
  const joined = all.map((_, at) => [piece(all.slice(0, at + 1).join(" · "), "muted")]);
  return joined.findLast((line) => widthOf(line) <= room) ?? [];
}

function border(left: string, label: Line, right: string, width: number): Line {
  const rule = (text: string) => piece(text, "borderAccent");
  const spaced = label.length > 0 ? [piece(" "), ...cut(label, width - 6), piece(" ")] : [];
  return [rule(`${left}─`), ...fit(spaced, width - 3, rule("─")), rule(right)];
}
