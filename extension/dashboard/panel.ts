// Draws the overlay. Pure: a view and a size in, lines out.

import type { Theme } from "@earendil-works/pi-coding-agent";
import { sliceByColumn, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Listing } from "./feed.ts";
import { detail, table } from "./rows.ts";
import { cut, fit, piece, widthOf, type Line } from "./text.ts";

export interface View {
  listing: Listing;
  filter: string;
  selected: number;
  /** The most rows that there have been, so that the panel keeps still while it is filtered. */
  mostRows: number;
  /** Why the last jump failed. */
  refusal?: string;
  ownId: string;
  now: number;
}

export type Paints = Pick<Theme, "fg" | "bg" | "bold" | "inverse" | "getBgAnsi">;

/** A line inside the border. When the terminal is short, the least important go first. */
interface Slot {
  line: Line;
  importance: number;
  highlighted?: boolean;
}

/** The lines around the rows: border, filter, titles, detail and three blank ones. */
const CHROME = 8;
const FEWEST_ROWS = 3;
const BLANK: Slot = { line: [], importance: 0 };
const HINTS = ["enter jump", "esc close", "↑↓ move", "* this Pi"];

export function drawPanel(view: View, theme: Paints, width: number, height: number): string[] {
  const padding = " ".repeat(width >= 70 ? 2 : 1);
  const room = Math.max(1, width - 2 - 2 * padding.length);
  const notes = notices(view, room);
  const spare = Math.max(height - CHROME - notes.length - 2, Math.min(height - 5, 6), 1);
  const capacity = Math.min(spare, Math.max(FEWEST_ROWS, view.mostRows));
  const chosen = view.listing.state === "live" ? view.listing.rows[view.selected] : undefined;

  const slots: Slot[] = [
    BLANK,
    { line: filterLine(view.filter, room), importance: 4 },
    BLANK,
    ...body(view, room, capacity),
    BLANK,
    { line: chosen ? detail(chosen) : [], importance: 2 },
    ...notes,
  ];
  while (slots.length > Math.max(1, height - 2)) {
    const lowest = slots.reduce((a, b) => (b.importance < a.importance ? b : a));
    slots.splice(slots.lastIndexOf(lowest), 1);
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
    return slots.slice(0, height).map(({ line }) => tint(fit(line, width)));
  }

  const side = tint([piece("│", "borderAccent")]);
  const inside = ({ line, highlighted }: Slot) => {
    const lead = piece(highlighted ? "›".padEnd(padding.length) : padding, "accent", true);
    const padded = [lead, ...fit(line, room), piece(padding)];
    return side + (highlighted ? highlight(padded) : tint(padded)) + side;
  };
  return [
    tint(edge("╭", title(view), "╮", width)),
    ...slots.map(inside),
    tint(edge("╰", hints(width - 6), "╯", width)),
  ];
}

/** The titles, and `capacity` lines for the rows or for why there are none. */
function body(view: View, room: number, capacity: number): Slot[] {
  const { listing, selected, ownId, now } = view;
  const rows = listing.state === "live" ? listing.rows : [];
  const first = Math.max(0, Math.min(selected - (capacity >> 1), rows.length - capacity));
  const [titles = [], ...lines] = table(rows, Math.max(1, room - 2), now);
  const listed = rows.slice(first, first + capacity).map((row, offset): Slot => {
    const highlighted = first + offset === selected;
    const mark = piece(row.id === ownId ? "* " : "  ", "accent", true);
    const line = [mark, ...(lines[first + offset] ?? [])];
    return { line, highlighted, importance: highlighted ? 6 : 3 };
  });
  const slots =
    rows.length > 0 ? [{ line: [piece("  "), ...titles], importance: 1 }, ...listed] : absence(view, room);
  return [...slots, ...Array<Slot>(Math.max(0, capacity + 1 - slots.length)).fill(BLANK)];
}

function absence({ listing }: View, room: number): Slot[] {
  switch (listing.state) {
    case "connecting":
      return paragraph("Connecting…", "muted", room);
    case "lost": {
      const advice = "Trying again. If it was stopped, any pictl command starts it.";
      return [
        ...paragraph(`No list: ${listing.cause}.`, "error", room),
        ...paragraph(advice, "muted", room),
      ];
    }
    case "live":
      return paragraph(listing.filter ? "No live Pi matches." : "No Pi is running.", "muted", room);
  }
}

function notices({ listing, refusal }: View, room: number): Slot[] {
  if (refusal) return paragraph(refusal, "error", room);
  const problems = listing.state === "live" ? listing.problems : [];
  return problems.slice(0, 2).map(({ source, message }) => ({
    line: [piece(`${source}: ${message}`, "warning")],
    importance: 2,
  }));
}

function paragraph(text: string, color: "muted" | "error", room: number): Slot[] {
  const lines = wrapTextWithAnsi(piece(text).text, room).slice(0, 4);
  return lines.map((line) => ({ line: [piece(line, color)], importance: 5 }));
}

/** Pi's input component edits the text, but would draw a cursor that competes with the highlight. */
function filterLine(filter: string, room: number): Line {
  if (!filter) return [piece("/ ", "accent"), piece("type to filter", "muted")];
  const { text } = piece(filter);
  const hidden = Math.max(0, visibleWidth(text) - (room - 2));
  return [piece("/ ", "accent"), piece(sliceByColumn(text, hidden, room, true))];
}

function title({ listing, selected }: View): Line {
  const rows = listing.state === "live" ? listing.rows : [];
  const urgent = rows.filter((row) => row.attention).length;
  return [
    piece("Pi dashboard", "accent", true),
    piece(rows.length > 0 ? ` · ${selected + 1} of ${rows.length}` : "", "muted"),
    piece(urgent > 0 ? ` · ${urgent} need${urgent === 1 ? "s" : ""} you` : "", "warning"),
  ];
}

function hints(room: number): Line {
  const joined = HINTS.map((_, at) => [piece(HINTS.slice(0, at + 1).join(" · "), "muted")]);
  return joined.findLast((line) => widthOf(line) <= room) ?? [];
}

function edge(left: string, label: Line, right: string, width: number): Line {
  const rule = (text: string) => piece(text, "borderAccent");
  const spaced = label.length > 0 ? [piece(" "), ...cut(label, width - 6), piece(" ")] : [];
  return [rule(`${left}─`), ...fit(spaced, width - 3, rule("─")), rule(right)];
}
