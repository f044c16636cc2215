// Agents end with the Pi that runs them, so a person is asked before they quit it.

import { writeSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import type { Core } from "../core.ts";
import { succeeds } from "../../runtime/errors.ts";
import { count } from "../text.ts";
import { screenOf } from "../ui/overlay.ts";
import { runningAgents } from "./pool.ts";

/** The callbacks by which Pi's editor quits. Pi has no event before that. */
interface Editor {
  onSubmit?: (text: string) => unknown;
  onCtrlD?: () => unknown;
}

type Screen = TUI & { getFocusedComponent?(): Editor | null };

const intercepted = new WeakSet<Editor>();

export function warnBeforeQuit(pi: ExtensionAPI, core: Core, ctx: ExtensionContext): void {
  const screen: Screen = screenOf(ctx);
  const agentsInWords = () => count(runningAgents(core).length, "background agent");

  function confirm(quit: () => unknown): void {
    const warning = `That stops ${agentsInWords()} before the work is done.`;
    ctx.ui
      .confirm("Quit?", warning)
      .then((isSure) => isSure && quit())
      .catch(() => undefined);
  }

  const stopListening = ctx.ui.onTerminalInput(() => {
    const editor = runningAgents(core).length > 0 && screen.getFocusedComponent?.();
    if (editor) interceptQuit(editor, confirm);
    return undefined;
  });
  pi.on("session_shutdown", ({ reason }) => {
    stopListening();
    if (reason !== "quit" || runningAgents(core).length === 0) return;
    // Ctrl+C twice asks nothing. The terminal may have gone, too.
    const notice = `pictl: stopped ${agentsInWords()}; the profile's main agent can continue the work\n`;
    succeeds(() => writeSync(process.stderr.fd, notice));
  });
}

/** It lasts for the key that is being handled, so no editor is left changed. */
function interceptQuit(editor: Editor, onQuit: (quit: () => unknown) => void): void {
  const { onSubmit, onCtrlD } = editor;
  // Several keys may come at once.
  if (!onSubmit || !onCtrlD || intercepted.has(editor)) return;
  intercepted.add(editor);
  editor.onSubmit = (text) =>
    text.trim() === "/quit" ? onQuit(() => onSubmit(text)) : onSubmit(text);
  editor.onCtrlD = () => onQuit(onCtrlD);
  queueMicrotask(() => {
    Object.assign(editor, { onSubmit, onCtrlD });
    intercepted.delete(editor);
  });
}
