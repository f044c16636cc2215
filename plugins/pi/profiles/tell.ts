import { REPEAT_UNTIL_ANSWERED } from "../../runtime/daemon/policies.ts";
import { isKind } from "../../runtime/errors.ts";
import type { Tell } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";

/** Resolves, with words for the sender, only when the message is on the daemon's disk. */
export async function tell({ daemon }: Core, message: Tell): Promise<string> {
  // The id makes a repeat the same message.
  const request = { ...message, id: crypto.randomUUID() };
  const { connected } = await daemon
    .request("profiles.tell", request, REPEAT_UNTIL_ANSWERED)
    .catch((error: unknown) => {
      throw isKind(error, "disconnected", "timeout")
        ? new Error("the daemon did not answer, so the message may or may not be queued")
        : error;
    });
  return connected ? "Queued." : "Queued for the profile's next owner.";
}
