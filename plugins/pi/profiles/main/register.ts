import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Tools } from "../../api/tools.ts";
import type { Core } from "../../core.ts";
import type { MainConversation } from "./conversation.ts";
import { setResultsAside } from "./results.ts";
import { registerMainTools } from "./tools.ts";
import { addViewOfMain } from "./view.ts";

/** Lets a window or a background agent read the main conversation. */
export function registerMain(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  parts: { main: MainConversation; tools: Tools; stopped: AbortSignal },
): void {
  registerMainTools(parts.tools, parts.main);
  setResultsAside(pi, parts.tools, parts.stopped);
  addViewOfMain(core, ctx, parts);
}
