// Text is measured and cut while it is plain, and coloured last: a cut through colour codes ends
// with a reset, which would punch a hole in the background.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import {
  CURSOR_MARKER,
  sliceByColumn,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { sanitize, sanitizeLines } from "../../text.ts";

export interface Piece {
  text: string;
  color: ThemeColor;
  bold?: boolean;
}

export type Line = Piece[];

/** Whatever `text` holds, a terminal only prints it. */
export function piece(text: string, color: ThemeColor = "text", bold = false): Piece {
  return { text: sanitize(text), color, bold };
}

/** Where the terminal's cursor goes, which is where an input method draws. It takes no room. */
export const CURSOR: Piece = { text: CURSOR_MARKER, color: "text" };

/** For a line of a screen in which the daemon has left no escape sequence but colours. */
export function coloredPiece(text: string): Piece {
  // A reset must leave the panel's background alone.
  return { text: text.replaceAll("\x1b[0m", "\x1b[22;23;24;27;39m"), color: "text" };
}

/** Empty text has no lines. */
export function wrap(
  text: string,
  width: number,
  color: ThemeColor = "text",
  bold = false,
): Line[] {
  const lines = text ? wrapTextWithAnsi(sanitizeLines(text), width) : [];
  return lines.map((line) => [piece(line, color, bold)]);
}

/** As `wrap`, for a line of several colours. */
export function wrapLine(line: Line, width: number): Line[] {
  const whole = line.map(({ text }) => text).join("");
  let end = 0;
  return wrapTextWithAnsi(whole, width).map((part) => {
    const start = whole.indexOf(part, end);
    end = start + part.length;
    let offset = 0;
    return line.map((each) => {
      const text = each.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
      offset += each.text.length;
      return { ...each, text };
    });
  });
}

export function widthOf(line: Line): number {
  return line.reduce((sum, { text }) => sum + visibleWidth(text), 0);
}

/** No wider than `width`, with an ellipsis if anything was cut. */
export function cut(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  if (width < 1) return [];
  let room = width - 1;
  const kept = line.map((part) => {
    const text = room > 0 ? sliceByColumn(part.text, 0, room, true) : "";
    room -= visibleWidth(part.text);
    return { ...part, text };
  });
  return [...kept, piece("…", "muted")];
}

/** Exactly `width` wide. */
export function fit(line: Line, width: number, filler = piece(" ")): Line {
  const kept = cut(line, width);
  return [...kept, { ...filler, text: filler.text.repeat(Math.max(0, width - widthOf(kept))) }];
}
