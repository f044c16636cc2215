import { test } from "node:test";
import type { Instance } from "../protocol.d.ts";
import { drawPanel, type Colors } from "../ui/picker/panel.ts";
import { instanceListStyle } from "./rows.ts";

const NOW = 10_000_000;
const NO_COLORS: Colors = {
  fg: (_color, text) => text,
  bg: (_color, text) => text,
  bold: (text) => text,
  inverse: (text) => text,
  getBgAnsi: (color) => color,
};
const ROWS = [
  {
    id: "a",
    status: "waiting",
    reason: "dialog",
    attention: "dialog",
    project: "shop",
    branch: "main",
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
  [100, 24],
  [60, 12],
  [34, 8],
] as const) {
  test(`the dashboard at ${width} by ${height}`, (t) => {
    const listing = { items: ROWS, empty: "" };
    const view = {
      style: instanceListStyle("own"),
      listing,
      filter: "",
      selected: 0,
      maxRows: 3,
      now: NOW,
    };
    t.assert.snapshot(drawPanel(view, NO_COLORS, width, height).join("\n"), {
      serializers: [String],
    });
  });
}
