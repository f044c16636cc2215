// What is known of the components that may have Pi's keyboard. Pi documents none of this, so each
// is recognised by its shape, and one that does not fit is left to its pane.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import { stripEscapes } from "../text.ts";
import { isOwnOverlay, screenOf } from "../ui/overlay.ts";
import { fits, hasMethods, replace } from "./misfits.ts";

const SUMMARY_WIDTH = 200;
const MAX_SUMMARY_LINES = 3;
const FRAME_CHARACTERS = /[\u2500-\u259f]/g;
/** A line that offers an option, such as `→ Yes`, `(y) Yes` or `1. Yes`. */
const OPTION_LINE = /^([▶▸›→❯>]|\(?\w[.)]\s)/;

/** The fields of Pi's own select, input and editor dialogs. */
interface StandardDialog {
  baseTitle?: unknown;
  options?: unknown;
  onSelectCallback?: (option: string) => void;
  onSubmitCallback?: (text: string) => void;
  onCancelCallback?: () => void;
}

/** The callbacks by which Pi's editor quits. Pi has no event before that. */
interface Editor {
  onSubmit: (text: string) => unknown;
  onCtrlD: () => unknown;
}

/** Pi's screen has this method, but does not promise it. */
export type TuiWithFocus = TUI & { getFocusedComponent(): Component | null };

const intercepted = new WeakSet<Component>();

/** Returns nothing if Pi's screen does not say what has the keyboard. */
export function screenWithFocus(ctx: ExtensionContext): TuiWithFocus | undefined {
  try {
    const tui = screenOf(ctx) as TuiWithFocus;
    tui.getFocusedComponent();
    return tui;
  } catch {
    fits("getFocusedComponent", false);
    return undefined;
  }
}

/** Has the editor call `onQuit` instead of quitting, for the key that is being handled. No editor is left changed. */
export function interceptQuit(component: Component, onQuit: (quit: () => unknown) => void): void {
  // Several keys may come at once.
  if (!isPromptEditor(component) || intercepted.has(component)) return;
  if (!hasMethods("editor callbacks", component, "onSubmit", "onCtrlD")) return;
  const editor = component as Component & Editor;
  const { onSubmit, onCtrlD } = editor;
  intercepted.add(editor);
  replace("editor callbacks", editor, {
    onSubmit: (text) => (text.trim() === "/quit" ? onQuit(() => onSubmit(text)) : onSubmit(text)),
    onCtrlD: () => onQuit(onCtrlD),
  });
  queueMicrotask(() => {
    replace("editor callbacks", editor, { onSubmit, onCtrlD });
    intercepted.delete(editor);
  });
}

function isPromptEditor(component: Component): boolean {
  return "getText" in component && "setText" in component;
}

/** Whether a component that has the keyboard is waiting for an answer. */
export function waitsForAnswer(component: Component): boolean {
  return (
    component.handleInput !== undefined &&
    !isPromptEditor(component) &&
    !isOwnOverlay(component) &&
    !isLoader(component)
  );
}

/** Pi's spinner takes the keyboard only so that Esc can cancel the work. */
export function isLoader(component: Component): boolean {
  return "loader" in component && "signal" in component;
}

/** Answers one of Pi's standard dialogs as its own keys would. */
export function resolverOf(
  component: Component | undefined,
): ((reply: string | undefined) => void) | undefined {
  const { onSelectCallback, onSubmitCallback, onCancelCallback } = (component ??
    {}) as StandardDialog;
  const submit = onSelectCallback ?? onSubmitCallback;
  if (component) fits("dialog components", !!submit && !!onCancelCallback);
  if (!submit || !onCancelCallback) return undefined;
  return (reply) => (reply === undefined ? onCancelCallback() : submit(reply));
}

/** The whole title and the options of a standard dialog. */
export function contentOf(component: Component): { title?: string; options?: string[] } {
  const { baseTitle, options } = component as StandardDialog;
  return {
    title: typeof baseTitle === "string" ? baseTitle : undefined,
    options: Array.isArray(options) ? options.map(String) : undefined,
  };
}

/** The one of `questions` that a component draws, or else its first lines up to its options. */
export function headingOf(component: Component, questions: string[]): string {
  const plain = (line: string) => stripEscapes(line).replace(FRAME_CHARACTERS, "").trim();
  const lines = component.render(SUMMARY_WIDTH).map(plain).filter(Boolean);
  // Its lines may be wrapped anywhere.
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const drawn = letters(lines.join(""));
  const asked = questions.find((text) => letters(text) && drawn.includes(letters(text)));
  // The row is not drawn again as the form goes on to its next question.
  if (asked) return questions.length > 1 ? `${questions.length} questions. First: ${asked}` : asked;
  const firstOption = lines.findIndex((line) => OPTION_LINE.test(line));
  const heading = firstOption > 0 ? lines.slice(0, firstOption) : lines;
  return heading.slice(0, MAX_SUMMARY_LINES).join("\n");
}
