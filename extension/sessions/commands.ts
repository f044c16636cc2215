// /r1, /r2, /rn, /rp, /rs and /rds.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { count, noticeOnArrival, notify } from "../pi/notify.ts";
import { agentDir, sessionFileOf } from "../paths.ts";
import type { PickSession, SavedSession, Tree } from "../protocol.d.ts";
import { shelfOf } from "./claims.ts";
import { pickSession, size, titleOf } from "./picker.ts";
import type { CommandName } from "./register.ts";
import { offerJump } from "./shared.ts";

const CHOICES = { r1: "latest", r2: "second_latest", rn: "older", rp: "newer" } as const;
const PATIENTLY = { awaitStart: true, timeoutMs: 120_000 };

export interface Scene {
  pi: ExtensionAPI;
  core: Core;
  ctx: ExtensionCommandContext;
}

export async function runCommand(name: CommandName, text: string, scene: Scene): Promise<void> {
  // Fails within seconds if there is no daemon; the work itself may then take long.
  await scene.core.daemon.request("hello", {}, { awaitStart: true });
  if (name === "rds") await deleteTrees(scene);
  else if (name !== "rs") await step(scene, CHOICES[name]);
  else if (/^set(\s|$)/.test(text)) await setPaging(scene, text);
  else await browse(scene, text);
}

async function step(scene: Scene, choice: PickSession["choice"]): Promise<void> {
  const request = { ...shelfOf(scene.ctx), current: sessionFileOf(scene.ctx), choice };
  const { session, position, total } = await scene.core.daemon.request(
    "sessions.pick",
    request,
    PATIENTLY,
  );
  await resume(scene, session, `Resumed (${position}/${total})`);
}

async function browse(scene: Scene, search: string): Promise<void> {
  const { core, ctx } = scene;
  if (ctx.mode !== "tui")
    throw new Error("this needs Pi's terminal interface; run `pictl sessions`");
  const session = await pickSession(scene, search);
  if (!session || session.held_by === core.id) return;
  if (session.held_by) await offerJump(core, ctx, { id: session.held_by });
  else await resume(scene, session, "Resumed");
}

async function resume({ core, ctx }: Scene, session: SavedSession, lead: string): Promise<void> {
  const { cancelled } = await ctx.switchSession(session.path, {
    withSession: noticeOnArrival(`${lead}: ${titleOf(session)}`),
  });
  if (cancelled) await core.daemon.request("sessions.release", {});
}

async function setPaging({ core, ctx }: Scene, text: string): Promise<void> {
  const [, key, value] = /^set\s+(page|days)\s+([+-]?\d+)$/.exec(text) ?? [];
  if (!key && text !== "set")
    throw new Error("use /rs set page N (1 to 50) or /rs set days N (0 to 30)");
  const change = key && { [key]: Math.max(-1, Math.min(Number(value), 1000)) };
  const { page, days } = await core.daemon.request("sessions.paging", {
    agent_dir: agentDir(),
    ...change,
  });
  const span = days === 0 ? "of any age" : `of the last ${count(days, "day")} at first`;
  notify(ctx, `/rs shows ${count(page, "session")} a page, ${span}.`);
}

async function deleteTrees({ core, ctx }: Scene): Promise<void> {
  const shelf = shelfOf(ctx);
  const { trees, kept } = await core.daemon.request("sessions.trees", shelf, PATIENTLY);
  const spared = (reasons: { reason: string }[]) =>
    reasons.length === 0
      ? ""
      : ` Keeping ${count(reasons.length, "tree")}: ${[...new Set(reasons.map(({ reason }) => reason))].join("; ")}.`;
  if (trees.length === 0) {
    notify(ctx, `No subagent trees to delete.${spared(kept)}`);
  } else if (
    await ctx.ui.confirm(`Delete ${total(trees)}?`, `Your own sessions stay.${spared(kept)}`)
  ) {
    const done = await core.daemon.request("sessions.clean", { ...shelf, trees }, PATIENTLY);
    notify(ctx, `Deleted ${total(done.trees)}.${spared(done.kept)}`);
  }
}

function total(trees: Tree[]): string {
  const sum = (key: "runs" | "bytes") => trees.reduce((all, tree) => all + tree[key], 0);
  return `${count(trees.length, "subagent tree")} (${count(sum("runs"), "run")}, ${size(sum("bytes"))})`;
}
