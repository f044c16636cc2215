// OpenCode 2 takes over the sessions of OpenCode 1 just after its first start, which is too late for `--session`.

import { parseArgs } from "node:util";
import { nodeHost } from "../node/host.ts";
import { sleep } from "../runtime/host.ts";
import type { Api } from "./api.d.ts";

const INTERVAL_MS = 500;

/** Opens the session that the command line names once it has arrived, unless the person has gone elsewhere. */
export async function openNamedSession({ client, data, ui }: Api): Promise<void> {
  const options = { session: { type: "string", short: "s" } } as const;
  const { session: sessionID } = parseArgs({ options, strict: false }).values;
  const isWanted = () => ui.router.current().type === "home";
  if (typeof sessionID !== "string" || !isWanted()) return;
  while (
    ["required", "running"].includes((await client.experimental.migration.v1.status()).status)
  ) {
    await sleep(nodeHost, INTERVAL_MS);
  }
  // It fails for a session that is still to be made.
  await data.session.sync(sessionID).catch(() => undefined);
  if (isWanted() && data.session.get(sessionID)) ui.router.navigate({ type: "session", sessionID });
}
