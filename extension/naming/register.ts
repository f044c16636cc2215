import type { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { giveWindowBack } from "../multiplexer/tmux-pane.ts";

export const LABEL_ENTRY = "pictl.label";

export function registerNaming(pi: ExtensionAPI, core: Core): void {
  const left = new AbortController();
  let isUnnamed = false;

  pi.on("session_start", (_event, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    core.reporter.update({ label: entries.map(labelIn).findLast(Boolean) });
    const isPrompt = (entry: SessionEntry) =>
      entry.type === "message" && entry.message.role === "user";
    isUnnamed = ctx.mode === "tui" && !core.reporter.record.parent && !entries.some(isPrompt);
  });

  pi.on("before_agent_start", (event, ctx) => {
    if (!isUnnamed || !("prompt" in event)) return;
    isUnnamed = false;
    import("./naming.ts")
      .then(({ nameSession }) => nameSession(pi, core, ctx, event.prompt, left.signal))
      // The old names stay.
      .catch(() => undefined);
  });

  pi.on("session_shutdown", ({ reason }) => {
    left.abort();
    const { tmux, label, parent } = core.reporter.record;
    const named = core.keep("naming", () => ({ window: false }));
    named.window ||= Boolean(label);
    if (reason === "quit" && named.window && tmux && !parent) giveWindowBack(tmux);
  });

  if (process.env.REX_SESSION) {
    let section: Promise<string | undefined> | undefined;
    pi.on("session_start", (_event, ctx) => {
      section = import("./naming.ts")
        .then(({ rexSection }) => rexSection(core, ctx))
        .catch(() => undefined);
    });
    pi.on("before_agent_start", async ({ systemPromptOptions }) => {
      const text = await section;
      if (text) systemPromptOptions.sections.rex = text;
    });
  }
}

function labelIn(entry: SessionEntry): string | undefined {
  const isLabel = entry.type === "custom" && entry.customType === LABEL_ENTRY;
  return isLabel && typeof entry.data === "string" ? entry.data : undefined;
}
