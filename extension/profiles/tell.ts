import type { Core } from "../core.ts";
import { isRpcError } from "../daemon/errors.ts";
import type { Tell } from "../protocol.d.ts";
import { PATIENTLY } from "./opening.ts";

/** Resolves, with words for the sender, only when the message is on the daemon's disk. */
export async function tell({ daemon }: Core, message: Tell): Promise<string> {
  const request = { ...message, id: crypto.randomUUID() };
  const attempt = () => daemon.request("profiles.tell", request, PATIENTLY);
  const isUncertain = (error: unknown) =>
    isRpcError(error) && ["disconnected", "timeout"].includes(error.kind);
  // The id makes a second try the same message.
  const { connected } = await attempt().catch((first: unknown) => {
    if (!isUncertain(first)) throw first;
    return attempt().catch((error: unknown) => {
      throw isUncertain(error)
        ? new Error("the daemon did not answer, so the message may or may not be queued")
        : error;
    });
  });
  return connected ? "Queued." : "Queued for the profile's next owner.";
}
