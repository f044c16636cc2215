// What is known of the components that may have Pi's keyboard. Pi documents none of this, so each
// is recognised by its shape, and one that does not fit is left to its pane.

import type { Component } from "@earendil-works/pi-tui";
import { stripEscapes } from "../text.ts";
import { isOwnOverlay } from "../ui/overlay.ts";
import type { DialogDetails } from "./dialog.ts";

const SUMMARY_WIDTH = 200;
const MAX_SUMMARY_LINES = 3;
const FRAME_CHARACTERS = /[\u2500-\u259f]/g;
/** Such as `→ Yes`, `(y) Yes` or `1. Yes`. */
const OPTION_LINE = /^([▶▸›→❯>]|\(?\w[.)]\s)/;

/** The fields of Pi's own select, input and editor dialogs. */
interface StandardDialog {
  baseTitle?: unknown;
  options?: unknown;
  onSelectCallback?: (option: string) => void;
  onSubmitCallback?: (text: string) => void;
  onCancelCallback?: () => void;
}

/** Whether a component that has the keyboard is waiting for an answer. */
export function waitsForAnswer(component: Component): boolean {
  const isPromptEditor = "getText" in component && "setText" in component;
  return (
    component.handleInput !== undefined &&
    !isPromptEditor &&
    !isOwnOverlay(component) &&
    !isLoader(component)
  );
}

/** Pi's spinner takes the keyboard only so that Esc can cancel the work. */
export function isLoader(component: Component): boolean {
  return "loader" in component && "signal" in component;
}

/** Answers one of Pi's standard dialogs as its own keys would. */
export function resolverOf(component: Component | undefined): DialogDetails["resolve"] {
  const { onSelectCallback, onSubmitCallback, onCancelCallback } = (component ??
    {}) as StandardDialog;
  const submit = onSelectCallback ?? onSubmitCallback;
  if (!submit || !onCancelCallback) return undefined;
  return (reply) => (reply === undefined ? onCancelCallback() : submit(reply));
}

/** The whole title and the options of a standard dialog. */
export function contentOf(component: Component): Pick<DialogDetails, "title" | "options"> {
  const { baseTitle, options } = component as StandardDialog;
  return {
    title: typeof baseTitle === "string" ? baseTitle : undefined,
    options: Array.isArray(options) ? options.map(String) : undefined,
  };
}

/** The first lines that a component draws, up to its options. */
export function headingOf(component: Component): string {
  const plain = (line: string) => stripEscapes(line).replace(FRAME_CHARACTERS, "").trim();
  const lines = component.render(SUMMARY_WIDTH).map(plain).filter(Boolean);
  const firstOption = lines.findIndex((line) => OPTION_LINE.test(line));
  const heading = firstOption > 0 ? lines.slice(0, firstOption) : lines;
  return heading.slice(0, MAX_SUMMARY_LINES).join("\n");
}
