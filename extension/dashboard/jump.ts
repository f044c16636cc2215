import type { Core } from "../core.ts";

/** Moves whoever is viewing this Pi to another. */
export async function jumpTo({ daemon, reporter }: Core, target: string): Promise<void> {
  const { tmux } = reporter.record;
  await daemon.request("instances.jump", {
    target,
    from_pane: tmux?.pane,
    from_socket: tmux?.socket,
  });
}
