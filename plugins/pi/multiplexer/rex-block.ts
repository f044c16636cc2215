// This Pi's block in the Rex multiplexer. Where the pi-rex extension is installed, the names, the
// resume record and the system prompt are left to it.

import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { RexPlace } from "../../runtime/protocol.d.ts";
import { notify } from "../api/notify.ts";
import { PI_SETTINGS } from "../api/settings.ts";
import { loadedExtensions } from "../private/loaded-extensions.ts";
import { addPromptSection } from "../private/system-prompt.ts";
import { replaceFile } from "../storage/files.ts";
import { agentDir } from "../storage/paths.ts";
import type { Multiplexer, ResumeRecord } from "./index.ts";

/** The path that Pi loads pi-rex from: a folder or a file of that name, or the folder's entry file. */
const PI_REX = /\/pi-rex(\.[jt]s|\/(dist\/)?[^/]+)?$/;
/** A block's id becomes a file's name, so it must not be a path. */
const SAFE_BLOCK_ID = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;

export function rexBlockFromEnvironment(env: NodeJS.ProcessEnv): RexPlace | undefined {
  const { REX_SESSION: session = "", REX_BLOCK: block } = env;
  return block ? { session, block } : undefined;
}

/** What needs only `REX_SESSION`. */
export function inRexSession(session: string): Multiplexer {
  return {
    isNamedByAnotherExtension: hasPiRex,
    rename: async (names) => (await import("./rex-commands.ts")).renameInRex(session, names),
  };
}

/** What needs only `REX_BLOCK`. */
export function inRexBlock(place: RexPlace): Multiplexer {
  const id = place.block.replace(/^block:/, "");
  return {
    restorePlace: () => ({ rex: place }),
    resumeRecord: (ctx) =>
      SAFE_BLOCK_ID.test(id) && !hasPiRex(ctx)
        ? recordAt(join(agentDir(), "rex-resume", id))
        : undefined,
  };
}

/** The format is the one that pi-rex published: the folder, then a line for each argument. */
function recordAt(path: string): ResumeRecord {
  const remove = () => rm(path, { force: true });
  return {
    async save(cwd, sessionFile) {
      const lines = [cwd, "pi", "--session", sessionFile];
      if (lines.some((line) => /[\r\n]/.test(line))) await remove();
      else await writeIfChanged(path, `${lines.join("\n")}\n`);
    },
    remove,
  };
}

function hasPiRex(ctx: ExtensionContext): boolean {
  return loadedExtensions(ctx)?.some(({ resolvedPath }) => PI_REX.test(resolvedPath)) ?? false;
}

/** pi-rex's setting turns our naming off too, in any multiplexer. */
export function isNamingOffInPiSettings(): boolean {
  const section = PI_SETTINGS.rex as { autoName?: unknown } | null | undefined;
  return section?.autoName === false;
}

/** Adds what the multiplexer has to tell the model to the system prompt. Only Rex has anything. */
export function registerPromptSection(
  pi: ExtensionAPI,
  isNamingEnabled: () => Promise<boolean>,
): void {
  if (!process.env.REX_SESSION) return;
  let section: Promise<string | undefined> | undefined;

  async function loadSection(ctx: ExtensionContext): Promise<string | undefined> {
    if (hasPiRex(ctx)) return undefined;
    try {
      const { readRexPrompt } = await import("./rex-commands.ts");
      return await readRexPrompt(await isNamingEnabled());
    } catch (error) {
      notify(ctx, `Rex gave no text for the system prompt: ${messageOf(error)}`, "warning");
      return undefined;
    }
  }

  pi.on("session_start", (_event, ctx) => {
    section = loadSection(ctx).catch(swallow("rex"));
  });
  pi.on("before_agent_start", async (event) => {
    const text = await section;
    if (text) addPromptSection(event, "rex", text);
  });
}

async function writeIfChanged(path: string, text: string): Promise<void> {
  const present = await readFile(path, "utf8").catch(() => undefined);
  if (present !== text) await replaceFile(path, text);
}
