import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { Names } from "../load/names.ts";

export function registerDashboard(pi: ExtensionAPI, core: Core, { commands }: Names): void {
  commands.add({
    descriptions: { dashboard: "See every live agent, every task and the history" },
    async run(_name, filter, ctx) {
      if (ctx.mode !== "tui") throw new Error("this needs Pi's terminal interface; run `pictl ls`");
      const { showDashboard } = await import("./dashboard.ts");
      await showDashboard(pi, ctx, core, filter);
    },
    failureLevel: "warning",
  });
}
