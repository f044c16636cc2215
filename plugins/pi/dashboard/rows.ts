// Draws what the daemon serves in the colours of Pi's theme.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Piece } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import type { ListStyle } from "../ui/picker/panel.ts";
import type { Page, Row, Tab } from "./tabs.ts";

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
  readonly tab: Pick<Tab, "title">;
  readonly page?: Pick<Page, "summary" | "titles">;
  readonly marked: ReadonlyMap<string, Row>;
  setWidth(width: number): void;
}

export function lineOf(pieces: Piece[]): Line {
  return pieces.map(({ text, role, bold }) => piece(text, COLORS[role], bold));
}

export function listStyle(ownId: string, list: Served): ListStyle<Row> {
  return {
    get name() {
      return list.tab.title;
    },
    placeholder: "type to filter",
    hints: [],
    layOut(rows, room) {
      list.setWidth(room);
      const titles = list.page?.titles;
      return { titles: titles && lineOf(titles), lines: rows.map(({ line }) => lineOf(line)) };
    },
    key: ({ id }) => id,
    mark({ id }) {
      if (list.marked.has(id)) return "◆";
      return id === ownId ? "*" : "";
    },
    detail: ({ facts }) => lineOf(facts),
    summary() {
      const counts = lineOf(list.page?.summary ?? []);
      return counts.length > 0 ? [piece(" · ", "muted"), ...counts] : [];
    },
  };
}
