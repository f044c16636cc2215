import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import { isPrompt, storedUnder } from "../api/messages.ts";
import { openingOf, type Opening } from "../api/request.ts";
import type { Core } from "../core.ts";
import { isNamingOffInPiSettings, registerPromptSection } from "../multiplexer/index.ts";
import { typedCommand } from "../private/agent-sessions.ts";
import { onProviderRequest, type ProviderRequest } from "../private/provider-requests.ts";

/** The type of the session entry that stores a label. */
export const LABEL_ENTRY = "pictl.label";
/** This wait is short, because the first prompt may be waiting for the answer. */
const PROMPT_SECTION_TIMEOUT_MS = 1000;

/** Labels an interactive session as its first prompt is sent. The daemon names the window after it. */
export function registerNaming(pi: ExtensionAPI, core: Core): void {
  const { reporter } = core;
  const sessionEnd = new AbortController();
  let opening: Opening | undefined;
  reporter.update({ names_window: !isNamingOffInPiSettings() });

  pi.on("session_start", (_event, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    const labels = storedUnder(LABEL_ENTRY, entries).filter((data) => typeof data === "string");
    reporter.update({ label: labels.findLast(Boolean) });
    const ownsItsWindow = ctx.mode === "tui" && !reporter.record.parent;
    if (!ownsItsWindow || entries.some(isPrompt)) return;
    const stop = onProviderRequest(pi, ctx, (request) => {
      if (!opening) return;
      stop();
      nameInBackground(ctx, opening, request);
    });
  });

  pi.on("before_agent_start", (event, ctx) => {
    opening = "prompt" in event ? openingOf(event, typedCommand(ctx)) : undefined;
  });

  function nameInBackground(ctx: ExtensionContext, first: Opening, request: ProviderRequest): void {
    import("./naming.ts")
      .then(({ nameSession }) =>
        nameSession(pi, core, ctx, { ...first, ...request }, sessionEnd.signal),
      )
      // If naming fails, the old names stay.
      .catch(swallow("naming"));
  }

  pi.on("session_shutdown", () => sessionEnd.abort());

  registerPromptSection(pi, async () => {
    const { isNamingEnabled } = await import("./naming.ts");
    return isNamingEnabled(core, PROMPT_SECTION_TIMEOUT_MS);
  });
}
