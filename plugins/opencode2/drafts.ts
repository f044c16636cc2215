// What has been typed and not sent. Each tab has a draft, but an editor only while it is on the screen.

import { attempt } from "../runtime/error-log.ts";
import type { Api, Editor } from "./api.d.ts";

export function followDrafts({ renderer, ui }: Api) {
  const drafts = new Map<string, string>();
  const known = new WeakSet<Editor>();
  let latest: Editor | undefined;

  function follow(): void {
    const editor = renderer.currentFocusedEditor;
    // A menu's search field is an editor too.
    if (editor?.traits.role !== "prompt" || known.has(editor)) return;
    known.add(editor);
    latest = editor;
    const route = ui.router.current();
    const tab = route.type === "session" ? route.sessionID : "";
    const note = () => editor.isDestroyed || drafts.set(tab, editor.plainText);
    note();
    editor.editBuffer.on("content-changed", () => attempt("editor", note));
  }

  // An editor may get its role just after the focus.
  const followSoon = () => queueMicrotask(() => attempt("editor", follow));
  renderer.on("focused_editor", followSoon);
  followSoon();

  return {
    all: () => [...drafts.values()].filter(Boolean).join("\n\n"),
    /** False while a dialog has taken the editor's place. */
    append(text: string): boolean {
      if (!latest || latest.isDestroyed) return false;
      latest.gotoBufferEnd();
      latest.insertText(latest.plainText ? `\n\n${text}` : text);
      return true;
    },
  };
}
