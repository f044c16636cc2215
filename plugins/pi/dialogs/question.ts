// A dialog as the protocol has it.

import type { Component } from "@earendil-works/pi-tui";
import type { Question } from "../../runtime/protocol.d.ts";
import { unlessTooLong } from "../../runtime/status/dialogs.ts";
import { revealHidden } from "../../runtime/text/hidden.ts";
import { describeCallInFull } from "../../runtime/text/tool-calls.ts";
import { stripColors, stripEscapes, stripMarkers } from "../text.ts";
import type { PiDialog } from "./dialog.ts";

const DEFAULT_WIDTH = 80;
const MIN_WIDTH = 20;
const MAX_WIDTH = 500;

export function toQuestion(dialog: PiDialog, width: number | null | undefined): Question {
  const { title, message, prefill, component, keySenders } = dialog;
  const id = keySenders.length > 0 ? `${dialog.id}.${keySenders.length}` : dialog.id;
  const ownText = [title, message].filter(Boolean).join("\n");
  const screen = !ownText && component ? draw(component, width ?? DEFAULT_WIDTH) : undefined;
  const text = revealHidden(screen === undefined ? stripColors(ownText) : stripEscapes(screen));
  const commands = dialog
    .calls()
    .flatMap((call) => describeCallInFull(call) ?? [])
    .map(revealHidden);
  const options = optionsOf(dialog);
  return unlessTooLong({ id, kind: kindOf(dialog), text, options, commands, prefill, screen });
}

/** The options as a question shows them, in their order. */
export function optionsOf({ options }: PiDialog): string[] {
  return options.map((option) => revealHidden(stripColors(option)));
}

function kindOf({ kind, component, resolve }: PiDialog): Question["kind"] {
  if (kind === "trust" || kind === "screen" || kind === "unknown") return "in_pane";
  const canBeAnswered =
    kind === "custom" ? component?.handleInput !== undefined : resolve !== undefined;
  return canBeAnswered ? kind : "in_pane";
}

function draw(component: Component, width: number): string {
  const lines = component.render(Math.min(Math.max(width, MIN_WIDTH), MAX_WIDTH));
  // Pi ends each line's styles itself, so a component need not.
  return lines.map((line) => `${stripMarkers(line).trimEnd()}\x1b[0m`).join("\n");
}
