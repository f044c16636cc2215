import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { OpenDialog } from "../../runtime/protocol.d.ts";

/** What the link has to know from before anyone first talked to this Pi. */
export interface LiveState {
  /** Absent between two sessions. */
  ctx?: ExtensionContext;
  dialog?: OpenDialog;
  /** What each running tool has given so far, by its call's id. */
  partialResults: Map<string, unknown>;
  /** The session is still being set up, and may yet lack tools, such as those of its profile. */
  isStarting?: boolean;
}
