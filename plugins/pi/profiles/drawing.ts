// How a profile's mail and tool calls are drawn. Pi draws a reopened conversation before it has its role.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { textOf } from "../api/messages.ts";
import { isOurTool } from "../api/tools.ts";
import { sanitizeLines } from "../text.ts";

export const MAIL_ENTRY = "pictl-mail";

export function registerDrawing(pi: ExtensionAPI): void {
  // The model gets the text as it is, and the terminal only prints it.
  pi.registerMessageRenderer(MAIL_ENTRY, ({ content }, _options, theme) => {
    const tint = (line: string) => theme.bg("customMessageBg", line);
    return new Text(theme.fg("customMessageText", sanitizeLines(textOf(content))), 1, 1, tint);
  });
  // With no renderers at all, Pi would show a call as JSON.
  pi.registerToolRenderer((name, next) => next() ?? (isOurTool(name) ? {} : undefined));
}
