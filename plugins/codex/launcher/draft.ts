// Finds the unsent drafts on Codex's screen. Codex reports none, and a close would lose them unseen. It is pure.

/* eslint-disable no-control-regex -- the screen comes with its colour sequences. */
const COLOURS = /\x1b\[[\d;:]*m/g;
/** The hint in an empty editor is faint. */
const HINT = /(?<=›(?:\x1b\[[\d;:]*m)* )\x1b\[2m[^\x1b│]*/g;
/** The editor that has the focus is between two rules. A draft's own lines are indented. */
const FOCUSED = /─\n[›»!] ?([^]*?)\n──/g;
/** Any other has empty lines in their place, and only its status follows. A dialog's choices are numbered. */
const UNFOCUSED = /\n\n› (?!\d+\. )(.*(?:\n(?: .*)?)*?)\n\n {2}\S.*(?:\n.*){0,2}$/;

export function draftOn(screen: string): string {
  const lines = screen.replace(HINT, "").replace(COLOURS, "").replace(/\n$/, "").split("\n");
  const panes = panesOf(lines);
  const drafts = panes.map((pane) => {
    const found = [...pane.matchAll(FOCUSED)].at(-1) ?? (panes[1] && UNFOCUSED.exec(pane));
    return found?.[1]?.replaceAll("\n  ", "\n").trim();
  });
  return drafts.filter(Boolean).join("\n\n");
}

/** The list of conversations and a side conversation each have a column of their own. */
function panesOf(lines: string[]): string[] {
  const bars = lines.map((line) => [...line.matchAll(/│/g)].map(({ index }) => index));
  const [dividers = []] = bars.toSorted((a, b) => a.length - b.length);
  const rows = lines.map((line, at) => {
    // The text may have such bars too, and wide characters move a divider's place in the line.
    const nearest = (place: number) =>
      bars[at]?.toSorted((a, b) => Math.abs(a - place) - Math.abs(b - place))[0] ?? place;
    const cuts = [-1, ...dividers.map(nearest)];
    return cuts.map((cut, pane) => line.slice(cut + 1, cuts[pane + 1]).trimEnd());
  });
  return [-1, ...dividers].map((_, pane) => {
    const cells = rows.map((row) => row[pane] ?? "");
    // The list leaves a margin.
    const hasMargin = cells.every((cell) => !/^\S/.test(cell));
    return cells.map((cell) => (hasMargin ? cell.slice(1) : cell)).join("\n");
  });
}
