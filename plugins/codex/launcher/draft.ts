// Finds an unsent draft on Codex's screen. Codex reports none, and a close would lose it unseen. It is pure.

/* eslint-disable no-control-regex -- the screen comes with its colour sequences. */
const COLOURS = /\x1b\[[\d;:]*m/g;
/** The hint in an empty editor is faint. */
const HINT = /(?<=›.*)\x1b\[2m.*/;
/** The editor is between two rules, and may have a list of conversations to its left. */
const EDITOR = /─\n(?:[^\n]*│ )?[›»!] ?((?:(?!──)[^])*)──/g;
const LIST_AT_LEFT = /^[^\n]*│ ?/gm;

export function draftOn(screen: string): string {
  const lines = screen
    .split("\n")
    .map((line) => line.replace(HINT, "").replace(COLOURS, "").trimEnd());
  const [, text = ""] = [...lines.join("\n").matchAll(EDITOR)].at(-1) ?? [];
  return text.replace(LIST_AT_LEFT, "").replaceAll("\n  ", "\n").trim();
}
