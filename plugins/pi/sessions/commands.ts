// /r1, /r2, /rn, /rp, /rs and /rds.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { CONSENTS } from "../../../view/in-pi.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import type { PickSession, SavedSession, Tree } from "../../runtime/protocol.d.ts";
import { notify, notifyInNextSession } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { agentDir, sessionFileOf } from "../storage/paths.ts";
import { count } from "../text.ts";
import { sessionDirsOf } from "./claims.ts";
import { pickSession } from "./picker.ts";
import { pickUnchosen } from "./picks.ts";
import type { CommandName } from "./register.ts";
import { size, titleOf } from "./rows.ts";
import { offerJump } from "./taken.ts";

const CHOICES = { r1: "latest", r2: "second_latest", rn: "older", rp: "newer" } as const;
/** The daemon may have to read thousands of files. */
const WAIT_FOR_FILES = { ...WAIT_FOR_DAEMON, timeoutMs: 120_000 };

/** What a command runs with. */
interface Invocation {
  pi: ExtensionAPI;
  core: Core;
  ctx: ExtensionCommandContext;
  /** The command as the user typed it, such as `/rs`. */
  typed: string;
}

export async function runCommand(
  name: CommandName,
  text: string,
  invocation: Invocation,
): Promise<void> {
  // Fails within seconds if there is no daemon; the work itself may then take long.
  await invocation.core.daemon.request("hello", {}, WAIT_FOR_DAEMON);
  if (name === "rds") await deleteTrees(invocation);
  else if (name !== "rs") await resumeChoice(invocation, CHOICES[name]);
  else if (/^set(\s|$)/.test(text)) await setPaging(invocation, text);
  else await browse(invocation, text);
}

async function resumeChoice(invocation: Invocation, choice: PickSession["choice"]): Promise<void> {
  const request = {
    ...sessionDirsOf(invocation.ctx),
    current: sessionFileOf(invocation.ctx),
    choice,
  };
  const { session, position, total } = await invocation.core.daemon.request(
    "sessions.pick",
    request,
    WAIT_FOR_FILES,
  );
  const pick = choice === "older" || choice === "newer" ? "step" : "latest";
  await pickUnchosen(invocation.core, pick, () =>
    resume(invocation, session, `Resumed (${position}/${total})`),
  );
}

async function browse(invocation: Invocation, search: string): Promise<void> {
  const { core, ctx } = invocation;
  if (ctx.mode !== "tui") {
    throw new Error("this needs Pi's terminal interface; run `pictl sessions`");
  }
  const session = await pickSession(invocation.pi, core, ctx, search);
  if (!session || session.held_by === core.id) return;
  if (session.held_by) await offerJump(core, ctx, { id: session.held_by });
  else await resume(invocation, session, "Resumed");
}

async function resume(
  { core, ctx }: Invocation,
  session: SavedSession,
  verb: string,
): Promise<void> {
  const { cancelled } = await ctx.switchSession(session.path, {
    withSession: notifyInNextSession(`${verb}: ${titleOf(session)}`),
  });
  if (cancelled) await core.daemon.request("sessions.release", {});
}

async function setPaging({ core, ctx, typed }: Invocation, text: string): Promise<void> {
  const [, key, value] = /^set\s+(page|days)\s+([+-]?\d+)$/.exec(text) ?? [];
  if (!key && text !== "set") {
    throw new Error(`use ${typed} set page N (1 to 50) or ${typed} set days N (0 to 30)`);
  }
  // The daemon clamps the number to its range. This only keeps it within what the protocol takes.
  const change = key && { [key]: Math.max(-1, Math.min(Number(value), 1000)) };
  const { page, days } = await core.daemon.request("sessions.paging", {
    agent_dir: agentDir(),
    ...change,
  });
  const span = days === 0 ? "of any age" : `of the last ${count(days, "day")} at first`;
  const stored = key === "page" ? page : days;
  const bound = stored < Number(value) ? "most" : "least";
  const clamped = key && stored !== Number(value) ? `The ${bound} is ${stored}, so ` : "";
  notify(ctx, `${clamped}${typed} shows ${count(page, "session")} a page, ${span}.`);
}

async function deleteTrees({ core, ctx }: Invocation): Promise<void> {
  const dirs = sessionDirsOf(ctx);
  const { trees, kept } = await core.daemon.request("sessions.trees", dirs, WAIT_FOR_FILES);
  if (trees.length === 0) {
    notify(ctx, `No subagent trees to delete.${describeKept(kept)}`);
    return;
  }
  const consent = CONSENTS.deleteTrees(describeTrees(trees), describeKept(kept));
  if (!(await ctx.ui.confirm(...consent))) return;
  const done = await core.daemon.request("sessions.clean", { ...dirs, trees }, WAIT_FOR_FILES);
  notify(ctx, `Deleted ${describeTrees(done.trees)}.${describeKept(done.kept)}`);
}

function describeKept(kept: { reason: string }[]): string {
  if (kept.length === 0) return "";
  const reasons = new Set(kept.map(({ reason }) => reason));
  return ` Keeping ${count(kept.length, "tree")}: ${[...reasons].join("; ")}.`;
}

function describeTrees(trees: Tree[]): string {
  const sum = (key: "runs" | "bytes") => trees.reduce((all, tree) => all + tree[key], 0);
  return `${count(trees.length, "subagent tree")} (${count(sum("runs"), "run")}, ${size(sum("bytes"))})`;
}
