// Marks a result as read once someone has stayed on its preview.

import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { PickerControls } from "../ui/picker/picker.ts";
import type { RowPreview } from "./preview.ts";
import type { ServedList } from "./served-list.ts";

interface Surroundings {
  daemon: Daemon;
  list: ServedList;
  picker: PickerControls;
  preview: RowPreview;
  /** Whether something else is drawn in the preview's place. */
  isCovered: () => boolean;
}

export class ReadMarker {
  /** The user has marked this row by hand, so its preview does not read it. */
  keptUnread?: string;
  readonly #around: Surroundings;
  #timer?: NodeJS.Timeout;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** Another row is selected, or none. */
  reset(): void {
    this.keptUnread = undefined;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  onPreview(): void {
    const { row, content } = this.#around.preview;
    if (!row?.live?.instance.unread || !content?.shows_result) return;
    const delay = this.#around.list.page?.timing?.read_after_ms;
    this.#timer ??= setTimeout(() => this.#markRead(row.id), delay).unref();
  }

  #markRead(target: string): void {
    const { daemon, list, picker, preview, isCovered } = this.#around;
    this.#timer = undefined;
    const isAttended =
      performance.now() - list.lastKeyAt < (list.page?.timing?.attended_for_ms ?? 0);
    const isShown = preview.height > 0 && preview.content?.shows_result && !isCovered();
    if (!isAttended || !isShown || this.keptUnread === target) return;
    daemon
      .request("instances.mark", { target, unread: false }, { background: true })
      .catch((error: unknown) => picker.showFailure(messageOf(error)));
  }
}
