import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";

export function registerDashboard(pi: ExtensionAPI, core: Core): void {
  pi.registerCommand("dashboard", {
    description: "See every live Pi, and jump to one",
    async handler(filter, ctx) {
      if (ctx.mode !== "tui") {
        ctx.ui.notify("/dashboard needs Pi's terminal interface; run `pictl ls`", "warning");
        return;
      }
      const { showDashboard } = await import("./dashboard.ts");
      await showDashboard(pi, ctx, core, filter);
    },
  });
}
