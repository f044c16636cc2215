// Draws what the daemon serves in the colours of Pi's theme.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { ListView, Piece, RowView } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import type { ListStyle } from "../ui/picker/panel.ts";

const COLORS: Partial<Record<Piece["role"], ThemeColor>> = {
  muted: "muted",
  accent: "accent",
  success: "success",
  warning: "warning",
  error: "error",
  stopped: "muted",
};

/** The list as the style needs it. */
interface Served {
  readonly view?: Pick<ListView, "summary">;
  setWidth(width: number): void;
}

export function lineOf(pieces: Piece[]): Line {
  return pieces.map(({ text, role, bold }) => piece(text, COLORS[role], bold));
}

/** Such as `^Q` for `ctrl+q`. */
export function keySign(key: string): string {
  return key.replace(/^ctrl\+(.)$/, (_, letter: string) => `^${letter.toUpperCase()}`);
}

export function instanceListStyle(ownId: string, list: Served): ListStyle<RowView> {
  return {
    name: "Pi dashboard",
    placeholder: "type to filter",
    hints: [],
    layOut(rows, room) {
      list.setWidth(room);
      return { lines: rows.map(({ line }) => lineOf(line)) };
    },
    key: ({ instance }) => instance.id,
    mark: ({ instance }) => (instance.id === ownId ? "*" : ""),
    detail: ({ cells }) => lineOf(cells.facts),
    summary() {
      const counts = lineOf(list.view?.summary ?? []);
      return counts.length > 0 ? [piece(" · ", "muted"), ...counts] : [];
    },
  };
}
