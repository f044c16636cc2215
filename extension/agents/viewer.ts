// `--pictl-agent`: this whole Pi shows an agent. Nothing reaches its own model, so no session is saved.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { messageOf } from "../errors.ts";
import { notify } from "../pi/notify.ts";
import type { Lasting } from "../profiles/role.ts";
import { screenOf } from "../ui/overlay.ts";
import { Attachment } from "./attachment.ts";

const CHAT_ENTRY = "pictl.chat";

export async function viewAgent(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  lasting: Lasting,
): Promise<void> {
  const { profile = "", agent = "" } = lasting.viewing ?? {};
  const attachment = new Attachment(core, ctx, screenOf(ctx), agent);
  try {
    await attachment.open(profile);
  } catch (error) {
    lasting.viewing = undefined;
    lasting.refusal = messageOf(error);
    notify(ctx, lasting.refusal, "error");
    return;
  }

  pi.registerEntryRenderer(CHAT_ENTRY, (_entry, { expanded }) => {
    attachment.chat.setExpanded(expanded);
    return attachment.chat;
  });
  const isPlaced = ctx.sessionManager
    .getEntries()
    .some((entry) => entry.type === "custom" && entry.customType === CHAT_ENTRY);
  if (!isPlaced) pi.appendEntry(CHAT_ENTRY);
  attachment.onChange = () => ctx.ui.setWidget("pictl.agent", attachment.statusLines());
  attachment.onChange();

  const toEditor = (text: string) =>
    ctx.ui.setEditorText([text, ctx.ui.getEditorText()].filter(Boolean).join("\n\n"));
  const stopListening = ctx.ui.onTerminalInput((data) => ({
    consume: attachment.press(data, toEditor),
  }));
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
