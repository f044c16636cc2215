import { test } from "node:test";
import { Input } from "@earendil-works/pi-tui";
import { stripMarkers } from "../text.ts";
import { drawPanel, type Colors } from "../ui/picker/panel.ts";
import { Answer } from "./answer.ts";
import { listStyle, lineOf } from "./rows.ts";

const NO_COLORS: Colors = {
  fg: (_color, text) => text,
  bg: (_color, text) => text,
  bold: (text) => text,
  inverse: (text) => text,
  getBgAnsi: (color) => color,
};
const QUESTION = { id: "q", kind: "select", text: "Allow this?", options: ["Yes", "No"] };
const HINTS = ["enter jump", "esc leave", "^R answer", "^A new", "^D diff", "^Q close it"];
const pieces = (text = "") => [{ text, role: "plain", bold: false }];
const TEXT = ["bash: rm -rf dist", "Allow this?"].map((text) => lineOf(pieces(text)));
const ROWS = [
  ["a", "?  1m  shop/fix-upload     Allow this?  +14 -1"],
  ["b", "●  1m  api 日本語のテスト  done"],
  ["own", "▸  1m  docs                working"],
].map(([id, line]) => ({
  id,
  line: pieces(line),
  facts: pieces("no pane"),
}));
const LIST = {
  tab: { title: "Live agents" },
  page: { summary: pieces("? 1 asking") },
  marked: new Map(),
  setWidth: () => undefined,
};

for (const [width, height] of [
  [80, 24],
  [60, 12],
  [34, 8],
] as const) {
  test(`the dashboard at ${width} by ${height}`, (t) => {
    const listing = { items: ROWS, empty: "" };
    const view = {
      style: listStyle("own", LIST),
      listing,
      filter: new Input(),
      preview: {
        hints: HINTS,
        page: (room = 0) => ({
          lines: [...TEXT, ...Answer.lines(QUESTION, undefined, room)],
          note: "",
        }),
      },
      selected: 0,
      maxRows: 3,
      now: 0,
    };
    t.assert.snapshot(stripMarkers(drawPanel(view, NO_COLORS, width, height).join("\n")), {
      serializers: [String],
    });
  });
}
