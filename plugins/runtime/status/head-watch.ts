// No agent has an event for a branch that is switched in another terminal.

import type { Files } from "../host.ts";

/** Returns a function to call with the file that names the branch, each time that the checkout has been read. */
export function headWatch(
  files: Pick<Files, "watch">,
  onChange: () => void,
): (path: string | null) => void {
  let watched: string | null = null;
  let stop: (() => void) | undefined;

  function onEvent(): void {
    // Its folder may have been replaced too, which needs a new watch.
    watched = "";
    onChange();
  }

  return (path) => {
    if (path === watched) return;
    stop?.();
    watched = path;
    stop = path === null ? undefined : files.watch(path, onEvent);
  };
}
