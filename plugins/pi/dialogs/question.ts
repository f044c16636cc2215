// A dialog as the protocol has it.

import type { Component } from "@earendil-works/pi-tui";
import { revealHidden } from "../../runtime/hidden-text.ts";
import { describeCallInFull } from "../../runtime/tool-calls.ts";
import type { Question } from "../../runtime/protocol.d.ts";
import { stripColors, stripEscapes, stripMarkers } from "../text.ts";
import type { Dialog } from "./dialog.ts";

const DEFAULT_WIDTH = 80;
const MIN_WIDTH = 20;
const MAX_WIDTH = 500;
/** A longer question would not fit in a line on the socket. Nobody may approve a part of one. */
const MAX_QUESTION_LENGTH = 1_000_000;
const TOO_LONG = "This question is over a million characters long, which is too long to show here.";

export function toQuestion(dialog: Dialog, width: number | null | undefined): Question {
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

  const length = [text, screen, prefill, ...commands, ...options].join("").length;
  if (length > MAX_QUESTION_LENGTH) return { id, kind: "in_pane", text: TOO_LONG, options: [] };
  return { id, kind: kindOf(dialog), text, options, commands, prefill, screen };
}

/** The options as a question shows them, in their order. */
export function optionsOf({ options }: Dialog): string[] {
  return options.map((option) => revealHidden(stripColors(option)));
}

function kindOf({ kind, component, resolve }: Dialog): Question["kind"] {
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
