import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";

/** Gives unsent prompts back to the user, ahead of whatever they have typed since. */
export function prependToEditor(ui: ExtensionUIContext, texts: string[]): void {
  const paragraphs = [...texts, ui.getEditorText()].filter(Boolean);
  ui.setEditorText(paragraphs.join("\n\n"));
}
