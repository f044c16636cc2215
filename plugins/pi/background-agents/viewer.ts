// `--pictl-agent`: this whole Pi shows an agent. Nothing reaches its own model, so no session is saved.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../runtime/errors.ts";
import { storedUnder } from "../api/messages.ts";
import { notify, prependToEditor } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { screenOf } from "../ui/overlay.ts";
import { Attachment } from "./attachment.ts";

const CHAT_ENTRY = "pictl.chat";

/** Rejects if the profile has no such agent. */
export async function viewAgent(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  { profile, agent }: { profile: string; agent: string },
): Promise<void> {
  const attachment = new Attachment(core, ctx, screenOf(ctx), agent);
  await attachment.open(profile);
  core.reporter.update({ viewing: attachment.id });

  pi.registerEntryRenderer(CHAT_ENTRY, (_entry, { expanded }) => {
    attachment.chat.setExpanded(expanded);
    return attachment.chat;
  });
  const isPlaced = storedUnder(CHAT_ENTRY, ctx.sessionManager.getEntries()).length > 0;
  if (!isPlaced) pi.appendEntry(CHAT_ENTRY);
  attachment.onChange = () => ctx.ui.setWidget("pictl.agent", attachment.statusLines());
  attachment.onChange();

  const toEditor = (text: string) => prependToEditor(ctx.ui, [text]);
  attachment.onGivenBack = toEditor;
  const stopListening = ctx.ui.onTerminalInput((data) => ({ consume: attachment.handleKey(data) }));
  pi.on("input", async ({ text }) => {
    await attachment.guide(text).catch((error: unknown) => {
      notify(ctx, `Not sent: ${messageOf(error)}`, "warning");
      toEditor(text);
    });
    return { action: "handled" };
  });
  pi.on("session_shutdown", () => {
    stopListening();
    attachment.close();
  });
}
