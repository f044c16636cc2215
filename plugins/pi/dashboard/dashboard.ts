import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../runtime/error-log.ts";
import { notify } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { jumpTo } from "../multiplexer/index.ts";
import { isLoaded } from "../private/quirks.ts";
import { screenOf } from "../ui/overlay.ts";
import { pick } from "../ui/picker/picker.ts";
import type { Outcome } from "./actions.ts";
import { Keys } from "./keys.ts";
import { listStyle } from "./rows.ts";
import { ServedList } from "./served-list.ts";
import type { Row } from "./tabs.ts";

export async function showDashboard(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  core: Core,
  filter: string,
): Promise<void> {
  const list = new ServedList(core.daemon);
  let isOpen = true;
  // A landing may outlast the dashboard.
  const onEnd = ({ lines, isFailure }: Outcome) => {
    list.outdate();
    if (isOpen || lines.length === 0 || !isLoaded(pi)) return;
    attempt("notice", () => notify(ctx, lines.join("\n"), isFailure ? "error" : "info"));
  };
  await pick<Row>(pi, ctx, {
    style: listStyle(core.id, list),
    filter,
    open(show) {
      list.show = show;
      return list;
    },
    preview: (picker) => new Keys(core, list, picker, { tui: screenOf(ctx), earlier: [] }, onEnd),
    async choose({ live, task }) {
      const id = live?.instance.id ?? task?.instances[0];
      if (id !== undefined && id !== core.id) await jumpTo(core, id);
      return id !== undefined;
    },
  });
  isOpen = false;
}
