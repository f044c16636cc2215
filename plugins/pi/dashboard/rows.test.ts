import { test } from "node:test";
import { Input } from "@earendil-works/pi-tui";
import type { Instance } from "../../runtime/protocol.d.ts";
import { stripMarkers } from "../text.ts";
import { drawPanel, type Colors } from "../ui/picker/panel.ts";
import { questionLines } from "./preview-lines.ts";
import { instanceListStyle } from "./rows.ts";

const NOW = 10_000_000;
const NO_COLORS: Colors = {
  fg: (_color, text) => text,
  bg: (_color, text) => text,
  bold: (text) => text,
  inverse: (text) => text,
  getBgAnsi: (color) => color,
};
const QUESTION = {
  id: "q",
  text: "Allow this?",
  options: ["Yes", "No"],
  commands: ["bash: rm -rf dist"],
};
const ROWS = [
  {
    id: "a",
    status: "waiting",
    reason: "dialog",
    attention: "dialog",
    project: "shop",
    branch: "fix-upload",
    detail: "Allow this?",
    changes: { files: 1, added: 14, removed: 1 },
  },
  {
    id: "b",
    status: "finished",
    attention: "result",
    unread: true,
    project: "api",
    name: "日本語のテスト",
  },
  { id: "own", status: "running", reason: "tool", tools: ["bash"], project: "docs", mode: "rpc" },
].map(
  (keys) =>
    ({ status_since: NOW - 90_000, children: { running: 0, dialog: 0 }, ...keys }) as Instance,
);

for (const [width, height] of [
  [80, 24],
  [60, 12],
  [34, 8],
] as const) {
  test(`the dashboard at ${width} by ${height}`, (t) => {
    const listing = { items: ROWS, empty: "" };
    const view = {
      style: instanceListStyle("own"),
      listing,
      filter: new Input(),
      preview: { page: (room: number) => ({ lines: questionLines(QUESTION, -1, room), note: "" }) },
      selected: 0,
      maxRows: 3,
      now: NOW,
    };
    t.assert.snapshot(stripMarkers(drawPanel(view, NO_COLORS, width, height).join("\n")), {
      serializers: [String],
    });
  });
}
