import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { jumpTo } from "../multiplexer/index.ts";
import type { Instance } from "../../runtime/protocol.d.ts";
import { pick } from "../ui/picker/picker.ts";
import { LiveList } from "./live-list.ts";
import { InstancePreview } from "./preview.ts";
import { instanceListStyle } from "./rows.ts";

export async function showDashboard(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  core: Core,
  filter: string,
): Promise<void> {
  await pick<Instance>(pi, ctx, {
    style: instanceListStyle(core.id),
    filter,
    open: (show) => new LiveList(core.daemon, show),
    preview: (picker) => new InstancePreview(core, picker),
    async choose({ id }) {
      if (id !== core.id) await jumpTo(core, id);
      return true;
    },
  });
}
