// Shows an agent over the main conversation, which goes on beneath.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Input, truncateToWidth, type Component } from "@earendil-works/pi-tui";
import { messageOf } from "../../runtime/errors.ts";
import { isKeyFor, keyHintFor } from "../api/keys.ts";
import type { Core } from "../core.ts";
import { sanitize } from "../text.ts";
import { screenOf, showOverlay } from "../ui/overlay.ts";
import { typeInto } from "../ui/typing.ts";
import { Attachment } from "./attachment.ts";

export async function showAgentOverlay(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  profile: string,
  id: string,
): Promise<void> {
  const tui = screenOf(ctx);
  const { theme } = ctx.ui;
  const input = new Input();
  const attachment = new Attachment(core, ctx, tui, id);
  await attachment.open(profile);
  attachment.onChange = () => tui.requestRender();
  attachment.onGivenBack = (text) => input.setValue(`${text} ${input.getValue()}`.trim());
  let linesScrolledUp = 0;
  let failure = "";
  const hints = [
    ...keyHintFor("tui.input.submit", "guides"),
    ...keyHintFor("tui.select.pageUp", "scrolls"),
    ...keyHintFor("app.clear", "closes"),
  ];

  const page: Component = {
    invalidate: () => attachment.chat.invalidate(),
    render(width) {
      const footer = [
        theme.fg("border", "─".repeat(width)),
        ...attachment.statusLines(),
        ...input.render(width),
        theme.fg("muted", failure || hints.join(" · ")),
      ];
      const lines = attachment.chat.render(width);
      const height = Math.max(1, tui.terminal.rows - footer.length);
      linesScrolledUp = Math.max(0, Math.min(linesScrolledUp, lines.length - height));
      const end = lines.length - linesScrolledUp;
      const shown = lines.slice(Math.max(0, end - height), end);
      const blank = Array<string>(height - shown.length).fill("");
      return [...shown, ...blank, ...footer.map((line) => truncateToWidth(line, width))];
    },
    handleInput(data) {
      failure = "";
      if (attachment.handleKey(data)) return;
      const halfPage = Math.floor(tui.terminal.rows / 2);
      if (isKeyFor(data, "tui.select.cancel") || isKeyFor(data, "app.clear")) overlay.close();
      else if (isKeyFor(data, "tui.select.pageUp")) linesScrolledUp += halfPage;
      else if (isKeyFor(data, "tui.select.pageDown")) linesScrolledUp -= halfPage;
      else if (isKeyFor(data, "app.tools.expand")) attachment.chat.toggleExpanded();
      else failure = typeInto(input, data) ?? "";
    },
  };
  input.onSubmit = (text) => {
    input.setValue("");
    attachment.guide(text).catch((error: unknown) => {
      input.setValue(text);
      failure = sanitize(messageOf(error));
      tui.requestRender();
    });
  };
  // The agent's own dialog takes the place of this view, and is still answered.
  const onClose = () => attachment.closeOnceAnswered();
  const overlay = showOverlay(pi, tui, page, { width: "100%", anchor: "top-left" }, onClose);
}
