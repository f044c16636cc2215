// `/agents`.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Input, matchesKey, truncateToWidth, type Component } from "@earendil-works/pi-tui";
import type { Core } from "../core.ts";
import { messageOf } from "../errors.ts";
import { inert, notify } from "../pi/notify.ts";
import { PATIENTLY } from "../profiles/opening.ts";
import { screenOf, showOverlay } from "../ui/overlay.ts";
import { Attachment } from "./attachment.ts";
import { teamOf } from "./pool.ts";

const FINISHED_SHOWN = 10;
const TASK_LENGTH = 60;

interface Listed {
  id: string;
  label: string;
}

export async function activeAgents({ daemon }: Core, profile: string): Promise<Listed[]> {
  const [found] = await daemon.request("profiles.list", { name: profile }, PATIENTLY);
  const { instances } = await daemon.request("instances.list", { children: true });
  return (found?.windows ?? [])
    .filter(({ agent }) => agent)
    .map(({ id, task, occupant }) => {
      const status = instances.find((row) => row.id === occupant.instance)?.status;
      return listed(id, status === "stopped" ? "paused" : (status ?? "starting"), task ?? "");
    });
}

export async function showAgents(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  profile: string,
): Promise<void> {
  const active = await activeAgents(core, profile);
  const handoffs = await core.daemon.request("profiles.handoffs", {
    profile,
    limit: 5 * FINISHED_SHOWN,
  });
  const finished = handoffs.filter(({ agent }) => agent).slice(0, FINISHED_SHOWN);
  const all = [...active, ...finished.map(({ id, outcome, task }) => listed(id, outcome, task))];
  if (all.length === 0) {
    notify(ctx, "There are no background agents. The main agent starts them with its spawn tool.");
    return;
  }
  const label = await ctx.ui.select(
    "Background agents",
    all.map((agent) => agent.label),
  );
  const chosen = all.find((agent) => agent.label === label);
  if (!chosen) return;
  const action = active.includes(chosen)
    ? await ctx.ui.select(chosen.label, ["Open", "Stop"])
    : "Open";
  if (action === "Stop") {
    [...teamOf(core).children].find(({ id }) => id === chosen.id)?.stop();
    notify(ctx, `Stopping the agent ${chosen.id}.`);
  } else if (action && ctx.mode !== "tui") {
    notify(ctx, `Open it in a terminal with: pictl attach ${chosen.id}`);
  } else if (action) {
    await openOver(pi, core, ctx, profile, chosen.id);
  }
}

function listed(id: string, state: string, task: string): Listed {
  return { id, label: inert(`${id} · ${state} · ${task.slice(0, TASK_LENGTH)}`) };
}

/** Over the main conversation, which goes on beneath. */
async function openOver(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  profile: string,
  id: string,
): Promise<void> {
  const [tui, { theme }, input] = [screenOf(ctx), ctx.ui, new Input()];
  const attachment = new Attachment(core, ctx, tui, id);
  await attachment.open(profile);
  attachment.onChange = () => tui.requestRender();
  let scrolled = 0;
  let failure = "";

  const page: Component = {
    invalidate: () => attachment.chat.invalidate(),
    render(width) {
      const keys = theme.fg("muted", failure || "enter guides · pgup pgdn scroll · ctrl+c closes");
      const foot = [
        theme.fg("border", "─".repeat(width)),
        ...attachment.statusLines(),
        ...input.render(width),
        keys,
      ];
      const lines = attachment.chat.render(width);
      const room = Math.max(1, tui.terminal.rows - foot.length);
      scrolled = Math.max(0, Math.min(scrolled, lines.length - room));
      const shown = lines.slice(
        Math.max(0, lines.length - room - scrolled),
        lines.length - scrolled,
      );
      const blank = Array<string>(room - shown.length).fill("");
      return [...shown, ...blank, ...foot.map((line) => truncateToWidth(line, width))];
    },
    handleInput(data) {
      failure = "";
      if (attachment.press(data, (text) => input.setValue(text + input.getValue()))) return;
      if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) overlay.close();
      else if (matchesKey(data, "pageUp")) scrolled += tui.terminal.rows >> 1;
      else if (matchesKey(data, "pageDown")) scrolled -= tui.terminal.rows >> 1;
      else input.handleInput(data);
    },
  };
  input.onSubmit = (text) => {
    input.setValue("");
    attachment.guide(text).catch((error: unknown) => {
      input.setValue(text);
      failure = inert(messageOf(error));
      tui.requestRender();
    });
  };
  // The agent's own dialog takes the place of this view, and is still answered.
  const overlay = showOverlay(pi, tui, page, { width: "100%", anchor: "top-left" }, () =>
    attachment.closeOnceAnswered(),
  );
}
