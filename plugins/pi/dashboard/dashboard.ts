import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { RowView } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import { jumpTo } from "../multiplexer/index.ts";
import { pick } from "../ui/picker/picker.ts";
import { Keys } from "./keys.ts";
import { LiveList } from "./live-list.ts";
import { instanceListStyle } from "./rows.ts";

export async function showDashboard(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  core: Core,
  filter: string,
): Promise<void> {
  const list = new LiveList(core.daemon);
  await pick<RowView>(pi, ctx, {
    style: instanceListStyle(core.id, list),
    filter,
    open(show) {
      list.show = show;
      return list;
    },
    preview: (picker) => new Keys(core, list, picker),
    async choose({ instance: { id } }) {
      if (id !== core.id) await jumpTo(core, id);
      return true;
    },
  });
}
