// Agents end with the Pi that runs them, so a person is asked before they quit it.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CONSENTS } from "../../../view/in-pi.ts";
import { swallow } from "../../runtime/error-log.ts";
import { printAtExit } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { interceptQuit, screenWithFocus } from "../private/components.ts";
import { count } from "../text.ts";
import { runningAgents } from "./pool.ts";

export function warnBeforeQuit(pi: ExtensionAPI, core: Core, ctx: ExtensionContext): void {
  const screen = screenWithFocus(ctx);
  const agentsInWords = () => count(runningAgents(core).length, "background agent");

  function confirm(quit: () => unknown): void {
    ctx.ui
      .confirm(...CONSENTS.quit(agentsInWords()))
      .then((isSure) => isSure && quit())
      .catch(swallow("quit"));
  }

  const stopListening = ctx.ui.onTerminalInput(() => {
    const editor = runningAgents(core).length > 0 && screen?.getFocusedComponent();
    if (editor) interceptQuit(editor, confirm);
    return undefined;
  });
  pi.on("session_shutdown", ({ reason }) => {
    stopListening();
    if (reason !== "quit" || runningAgents(core).length === 0) return;
    // Ctrl+C twice asks nothing. The terminal may have gone, too.
    const notice = `pictl: stopped ${agentsInWords()}; the profile's main agent can continue the work\n`;
    printAtExit(notice);
  });
}
