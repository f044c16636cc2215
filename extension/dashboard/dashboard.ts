import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { Instance } from "../protocol.d.ts";
import { pick } from "../ui/picker/picker.ts";
import { Feed } from "./live-list.ts";
import { jumpTo } from "./jump.ts";
import { instanceLook } from "./rows.ts";

export async function showDashboard(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  core: Core,
  filter: string,
): Promise<void> {
  await pick<Instance>(pi, ctx, {
    look: instanceLook(core.id),
    filter,
    open: (show) => new Feed(core.daemon, show),
    async choose({ id }) {
      if (id !== core.id) await jumpTo(core, id);
      return true;
    },
  });
}
