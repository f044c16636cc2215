// Runs the `rex` program, with the commands that it publishes.

import { nodeHost } from "../../node/host.ts";
import { swallow } from "../../runtime/error-log.ts";
import { outputOf } from "../../runtime/host.ts";
import type { PlaceNames } from "./index.ts";

/** The names that Rex or pictl makes up. Any other name is a person's. */
const GENERATED_SESSION_NAME = /^[a-z]+-[a-z]+$|^Wrktree—/;
const GENERATED_WINDOW_NAME = /^Window [0-9a-f]{4,}$/;
const NAMING_ADVICE = "rex session rename";
const NAMES_ARE_AUTOMATIC =
  "The session and its tabs are named automatically. Rename them only if the user asks.";

interface RexWindow {
  window_id: string;
  label?: string;
}

interface RexSession {
  label?: string;
  windows?: RexWindow[];
}

export async function renameInRex(sessionId: string, names: PlaceNames): Promise<void> {
  const { window_id: windowId } = (await queryRex("whoami")) as RexWindow;
  const session = (await queryRex("session", "inspect", sessionId)) as RexSession;
  const { label = "", windows = [] } = session;
  const window = windows.find(({ window_id }) => window_id === windowId);
  if (!window) return;

  const isWindowUnnamed = !window.label || GENERATED_WINDOW_NAME.test(window.label);
  if (names.window && isWindowUnnamed) {
    // The session's name does not depend on this.
    await rex("window", "rename", "-s", sessionId, windowId, names.window).catch(swallow("naming"));
  }
  const isFirstWindow = windows.every(({ window_id }) => window_id >= windowId);
  if (isFirstWindow && GENERATED_SESSION_NAME.test(label)) {
    // A leading dash would be read as an option.
    const name = names.session.replace(/^-/, "_");
    await rex("session", "rename", sessionId, name);
  }
}

/** What Rex has to tell the model. While we do the naming, its advice on that is replaced. */
export async function readRexPrompt(isNamingOurs: boolean): Promise<string> {
  const text = await rex("__internal", "session-start", "--agent", "pi");
  const paragraphs = text.trim().split(/\r?\n\s*\n/);
  const isReplaced = (paragraph: string) => isNamingOurs && paragraph.includes(NAMING_ADVICE);
  return paragraphs
    .map((paragraph) => (isReplaced(paragraph) ? NAMES_ARE_AUTOMATIC : paragraph))
    .join("\n\n");
}

async function queryRex(...args: string[]): Promise<unknown> {
  return JSON.parse(await rex(...args, "--json"));
}

function rex(...args: string[]): Promise<string> {
  return outputOf(nodeHost, ["rex", ...args]);
}
