// Draws a picker. Pure: a view and a size in, lines out.

import type { Theme } from "@earendil-works/pi-coding-agent";
import { CURSOR_MARKER, sliceByColumn, visibleWidth, type Input } from "@earendil-works/pi-tui";
import { stripEscapes } from "../../text.ts";
import { CURSOR, cut, fit, piece, widthOf, wrap, type Line } from "./line.ts";

/** How one kind of list is shown. */
export interface ListStyle<Item> {
  name: string;
  placeholder: string;
  /** The last are left out first. */
  hints: string[];
  /** A line for each item, no wider than `room`. */
  layOut(items: Item[], room: number, now: number): { titles?: Line; lines: Line[] };
  /** The selection follows this, not the position. */
  key(item: Item): string | undefined;
  /** The moment that its age counts from, if `layOut` works that out. */
  since?(item: Item): number | null | undefined;
  /** One character before the row. */
  mark(item: Item): string;
  /** A line about the selected row. */
  detail(item: Item): Line;
  /** More for the title. */
  summary(): Line;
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

/** A line that is being typed. */
export interface Prompt {
  label: string;
  input: Input;
  placeholder: string;
}

/** More about the selected row, under the list. */
export interface PreviewView {
  /** These take the place of the filter and the list's hints, while the preview has the keys. */
  prompt?: Prompt;
  hints?: string[];
  /** What is being typed, if anything is. It takes the place of the prompt. */
  typing?(room: number): Line[] | undefined;
  /** It takes the room of all rows but its own. */
  isTall?: boolean;
  /** The panel takes the whole height of the screen for it. */
  isFull?: boolean;
  /** Without it, the rows have all the room. */
  page?(width: number, height: number): { lines: Line[]; note: string };
}

export interface View<Item> {
  style: ListStyle<Item>;
  listing: Listing<Item>;
  filter: Input;
  preview?: PreviewView;
  selected: number;
  /** The most rows that there have been, so that the panel keeps still while it is filtered. */
  maxRows: number;
  /** Why the last choice failed. */
  failure?: string;
  /** What the last action came to, if it did not fail. */
  notice?: string;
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
const MAX_NOTICE_LINES = 8;
const MIN_ROWS = 3;
const MIN_HEIGHT_FOR_PREVIEW = 14;
const MAX_PREVIEW_HEIGHT = 12;
/** What Pi's input component draws before its text, and room for that and its cursor. */
const INPUT_PROMPT = "> ";
const INPUT_MARGIN = 10;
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
  const chosen = view.listing.items[view.selected];
  const filter = { label: "/ ", input: view.filter, placeholder: view.style.placeholder };
  const typed = view.preview?.typing?.(room) ?? [inputLine(view.preview?.prompt ?? filter, room)];
  const { capacity, previewHeight } = shareHeight(view, height - notes.length - typed.length + 1);
  const preview = view.preview?.page?.(room, previewHeight);
  const previewLines = Array.from(
    { length: previewHeight },
    (_, index) => preview?.lines[index] ?? [],
  );
  const detail = chosen ? view.style.detail(chosen) : [];

  const panelLines: PanelLine[] = [
    BLANK,
    ...typed.map((line) => ({ line, importance: 4 })),
    BLANK,
    ...body(view, room, capacity),
    BLANK,
    {
      line: previewHeight > 0 ? divider(detail, preview?.note ?? "", room) : detail,
      importance: 2,
    },
    ...previewLines.map((line) => ({ line, importance: 5 })),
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
    tint(border("╰", hints(view.preview?.hints ?? view.style.hints, width - 6), "╯", width)),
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
  const { titles, lines } = style.layOut(tabular, Math.max(1, room - 2), now);
  const listed = items.slice(first, first + capacity).map((item, offset): PanelLine => {
    const highlighted = first + offset === selected;
    const cells = style.banner?.(item) ?? lines[tabular.indexOf(item)] ?? [];
    const line = [piece(style.mark(item).padEnd(2), "accent", true), ...cells];
    return { line, highlighted, importance: highlighted ? 6 : 3 };
  });
  const titleLines = titles ? [{ line: [piece("  "), ...titles], importance: 1 }] : [];
  const panelLines =
    items.length > 0
      ? [...titleLines, ...listed]
      : paragraph(listing.empty, listing.failed ? "error" : "muted", room);
  return [
    ...panelLines,
    ...Array<PanelLine>(Math.max(0, capacity + titleLines.length - panelLines.length)).fill(BLANK),
  ];
}

function notices<Item>({ listing, failure, notice }: View<Item>, room: number): PanelLine[] {
  if (failure) return paragraph(failure, "error", room);
  if (notice) return paragraph(notice, "muted", room);
  const warnings = listing.warnings?.slice(0, 2) ?? [];
  return warnings.map((warning) => ({ line: [piece(warning, "warning")], importance: 2 }));
}

function paragraph(text: string, color: "muted" | "error", room: number): PanelLine[] {
  return wrap(text, room, color)
    .slice(0, MAX_NOTICE_LINES)
    .map((line) => ({ line, importance: 5 }));
}

/** Pi's input component edits the text, but would draw a cursor that competes with the highlight. */
export function inputLine({ label, input, placeholder }: Prompt, room: number): Line {
  const lead = piece(label, "accent");
  const text = input.getValue();
  if (!text) return [lead, CURSOR, ...cut([piece(placeholder, "muted")], room - label.length)];
  // Only its drawing tells where the input's cursor is.
  input.focused = true;
  const [drawn = ""] = input.render(visibleWidth(text) + INPUT_MARGIN);
  const cursor = stripEscapes(drawn.split(CURSOR_MARKER)[0] ?? "").length - INPUT_PROMPT.length;
  const before = piece(text.slice(0, cursor)).text;
  const space = Math.max(1, room - label.length - 1);
  const shown = piece(
    sliceByColumn(before, Math.max(0, visibleWidth(before) - space), space, true),
  );
  return [
    lead,
    shown,
    CURSOR,
    ...cut([piece(text.slice(cursor))], space - visibleWidth(shown.text)),
  ];
}

/** How many lines the rows get, and how many the preview. */
function shareHeight<Item>(
  { preview, maxRows }: View<Item>,
  height: number,
): { capacity: number; previewHeight: number } {
  const wantedRows = Math.max(MIN_ROWS, maxRows);
  if (!preview?.page || (height < MIN_HEIGHT_FOR_PREVIEW && !preview.isTall && !preview.isFull)) {
    const spare = Math.max(height - FRAME_HEIGHT - 2, Math.min(height - 5, 6), 1);
    return { capacity: Math.min(spare, wantedRows), previewHeight: 0 };
  }
  // The border, the filter and the divider take four lines.
  const spare = height - 4;
  if (preview.isFull) return { capacity: 1, previewHeight: Math.max(1, spare - 1) };
  if (preview.isTall) {
    return {
      capacity: 1,
      previewHeight: Math.max(1, Math.min(spare - 1, wantedRows + MAX_PREVIEW_HEIGHT - 1)),
    };
  }
  const capacity = Math.min(wantedRows, Math.floor(spare / 2));
  return { capacity, previewHeight: Math.min(spare - capacity, MAX_PREVIEW_HEIGHT) };
}

function divider(detail: Line, note: string, room: number): Line {
  const end = note ? [piece(` ${note}`, "warning")] : [];
  return [...fit([...detail, piece(" ")], room - widthOf(end), piece("─", "borderMuted")), ...end];
}

function title<Item>({ style, listing: { items }, selected }: View<Item>): Line {
  const count = items.filter((item) => !style.banner?.(item)).length;
  const place = count > 0 ? ` · ${Math.min(selected + 1, count)} of ${count}` : "";
  return [piece(style.name, "accent", true), piece(place, "muted"), ...style.summary()];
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
