import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../runtime/error-log.ts";

const RETRY_INTERVAL_MS = 100;

/** Takes `step` at short intervals, until the session has shut down. */
export function repeatUntilShutdown(pi: ExtensionAPI, step: () => void): void {
  const retry = setInterval(() => attempt("shutdown", step), RETRY_INTERVAL_MS).unref();
  attempt("shutdown", () => pi.on("session_shutdown", () => clearInterval(retry)));
}
