// The program that Node runs for Codex, which has no plugins that could tell its status.

import { launch } from "./launcher/launch.ts";
import { watchSharedServer } from "./shared/watch.ts";

const [role, ...args] = process.argv.slice(2);

if (role === "launch") {
  launch(args.slice(1), args[0]).catch((error: unknown) => {
    console.error(`pictl: cannot start Codex: ${String(error)}`);
    process.exit(1);
  });
} else if (role === "shared") {
  const [socket = "", marker = ""] = args;
  // The daemon names a failure, and tries again later.
  watchSharedServer(socket, marker).then(
    () => process.exit(0),
    () => process.exit(1),
  );
}
