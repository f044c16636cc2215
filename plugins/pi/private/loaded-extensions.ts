// Pi does not tell an extension which others it has loaded, but its session knows.

import type { Extension, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../runtime/error-log.ts";
import { agentSessionOf } from "./agent-sessions.ts";
import { fits } from "./misfits.ts";

/** All of them, from whichever settings, folder or flag. Returns nothing if this Pi does not say. */
export function loadedExtensions(ctx: ExtensionContext): Extension[] | undefined {
  const read = () => agentSessionOf(ctx)?.resourceLoader.getExtensions().extensions;
  const all = attempt("loaded extensions", read);
  return fits("session.resourceLoader", all !== undefined) ? all : undefined;
}
