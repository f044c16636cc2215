// The warning of a Pi that stays in a session which another Pi has open.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Holder } from "../../runtime/protocol.d.ts";
import { keepWarning, notify } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { isLoaded } from "../private/quirks.ts";
import { sessionFileOf } from "../storage/paths.ts";
import { claimQuietly } from "./claims.ts";

const WIDGET = "pictl.shared";

/** In a terminal, the warning stays above the editor until the other Pi has left. Elsewhere it is given once. */
export function warnOfSharing(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  holder: Holder,
): void {
  const file = sessionFileOf(ctx);
  if (ctx.mode !== "tui" || !file) {
    notify(ctx, warningOf(holder, "--fork").join(" "), "warning");
    return;
  }
  let current: Holder | undefined;
  const show = (other: Holder | undefined) => {
    current = other;
    // A claim may be that of whatever started this Pi, so it counts only once its Pi has the session.
    keepWarning(ctx, WIDGET, other !== undefined && !other.opening && warningOf(other, "/fork"));
  };
  show(holder);
  core.reporter.onHeartbeat(async () => {
    if (!current || !isLoaded(pi)) return;
    const other = await claimQuietly(core, file);
    if (other?.pid !== current.pid || other.opening !== current.opening) show(other);
  });
}

function warningOf({ pid }: Holder, fork: string): string[] {
  return [
    `This session is also open in another Pi (pid ${pid}).`,
    `Writing in both splits its history; ${fork} gives you a copy.`,
  ];
}
