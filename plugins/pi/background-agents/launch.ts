// Decides how an agent's Pi is started: its folder, its model, and what it inherits.

import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { buildSessionContext, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ListedHandoff } from "../../runtime/protocol.d.ts";
import { argumentsWithout, reusableOptions } from "../api/command-line.ts";
import { readSession } from "../api/session-file.ts";
import type { Core } from "../core.ts";
import { unstoredKey } from "../private/api-key.ts";
import { loadedExtensions } from "../private/loaded-extensions.ts";
import { firstThatExists, isFolder, realPath } from "../user-files/index.ts";
import type { AgentStart } from "./agent-process.ts";
import { workplaceOf, type Workplace } from "./work.ts";

const NOT_INHERITED = [
  "--approve",
  "-a",
  "--model",
  "--provider",
  "--thinking",
  "--session-dir",
  "--tui-mode",
];
const MAX_MODELS_LISTED = 40;

/** The member of a profile that starts agents. */
export interface Parent {
  profile: string;
  /** Absent for the owner. */
  window?: { id: string };
}

/** What is not given is as the parent has it. */
export interface AgentSettings {
  cwd?: string;
  model?: string;
  thinking?: string;
  /** The agent starts with a copy of the conversation in this session file. */
  fork?: string;
  /** The provider that has had that conversation. */
  provider?: string;
  /** The task that it has as its own. */
  place?: Workplace;
}

/** Where an agent works, or where its task is made from. */
interface Origin {
  folder: string;
  /** It is the parent's own folder. */
  isOwn: boolean;
}

export async function launchFor(
  core: Core,
  ctx: ExtensionContext,
  { profile, window }: Parent,
  origin: Origin,
  settings: AgentSettings,
): Promise<AgentStart> {
  const { place } = settings;
  const cwd = place?.folder ?? origin.folder;
  const model = modelFor(ctx, settings);
  const thinking = settings.thinking ?? ctx.thinkingLevel;
  // The parent's trust holds for its own folder only, and for a task that was made from that.
  const isTrusted = origin.isOwn && ctx.isProjectTrusted();
  const extensions = place && origin.isOwn ? sameExtensions(ctx) : undefined;
  const notInherited = extensions ? [...NOT_INHERITED, "--extension", "-e"] : NOT_INHERITED;
  const options = [
    ...argumentsWithout(await reusableOptions(), notInherited),
    ...(extensions ?? []),
    ...(isTrusted ? ["--approve"] : []),
    ...(model ? ["--model", fullName(model)] : []),
    ...(thinking ? ["--thinking", thinking] : []),
    ...(settings.fork ? ["--fork", settings.fork] : []),
    ...["--session-dir", sessionsFolder(core, profile)],
    ...["--pictl-profile", profile, "--pictl-connect", "join"],
  ];
  const apiKey = model && (await unstoredKey(ctx, model.provider));
  const work = place && {
    id: place.id,
    name: place.name,
    made_from: origin.folder,
    state: "unknown" as const,
  };
  return { cwd, options, parent: window?.id, apiKey, work, variables: place?.variables };
}

/** In a worktree, Pi would pass over a permission gate that is untracked or has a relative path, and say nothing. */
function sameExtensions(ctx: ExtensionContext): string[] {
  const loaded = loadedExtensions(ctx);
  if (!loaded) {
    throw new Error("This Pi does not say which extensions it has. Leave out the branch.");
  }
  const paths = loaded
    .map(({ resolvedPath }) => resolvedPath)
    .filter((path) => !path.startsWith("<"));
  return ["--no-extensions", ...paths.flatMap((path) => ["--extension", path])];
}

/** Rejects a folder that is missing, or one that this Pi may not make a task from. */
export async function originOf(
  ctx: ExtensionContext,
  { cwd = "." }: AgentSettings,
  { hasTask }: { hasTask: boolean },
): Promise<Origin> {
  const folder = await realPath(resolve(ctx.cwd, cwd));
  if (!(await isFolder(folder))) throw new Error(`There is no folder ${folder}.`);
  const isOwn = folder === (await realPath(ctx.cwd));
  // Only a Pi in a project knows which extensions that has, and whether it is trusted.
  const settings = [".pi/settings.json", ".pi/extensions"].map((name) => join(folder, name));
  if (hasTask && !isOwn && (await firstThatExists(settings))) {
    throw new Error(
      `${folder} has Pi settings or extensions of its own, so only a window in that folder can give an agent a branch of it.`,
    );
  }
  return { folder, isOwn };
}

export function modelFor(ctx: ExtensionContext, settings: AgentSettings): Model<Api> | undefined {
  const model = settings.model ? modelNamed(ctx, settings.model) : ctx.model;
  if (settings.provider && model?.provider !== settings.provider) {
    throw new Error(
      `That conversation has gone only to ${settings.provider}. Choose one of its models, or start a new agent.`,
    );
  }
  return model;
}

/** What makes a new agent go on where a finished one ended. */
export async function settingsToContinue(
  core: Core,
  handoff: ListedHandoff,
): Promise<AgentSettings> {
  const { id, profile, cwd, transcript, work } = handoff;
  if (!transcript) throw new Error(`The agent ${id} saved no conversation. Start a new one.`);
  const { sessionId } = await readSession(transcript);
  // A transcript lacks what its agent had from an earlier one, and its session file has that too.
  const folder = sessionsFolder(core, profile);
  const names = await readdir(folder).catch(() => []);
  const name = names.find((file) => file.endsWith(`_${sessionId}.jsonl`));
  const fork = name ? join(folder, name) : transcript;
  const { model, thinkingLevel } = buildSessionContext((await readSession(fork)).entries);
  const modelName = model ? fullName({ provider: model.provider, id: model.modelId }) : undefined;
  const place = work ? await workplaceOf(core, work, cwd) : undefined;
  return {
    cwd: work?.made_from ?? cwd,
    place,
    fork,
    provider: model?.provider,
    model: modelName,
    thinking: thinkingLevel,
  };
}

/** Agents' sessions are kept with the profile, so that `pi -c` never takes one for the user's own. */
function sessionsFolder({ home }: Core, profile: string): string {
  return join(home.state, "profiles", profile, "sessions");
}

interface ModelName {
  provider: string;
  id: string;
}

/** Pi itself would take a near miss for some other model. */
function modelNamed({ modelRegistry, model: own }: ExtensionContext, name: string): Model<Api> {
  const available = modelRegistry.getAvailable();
  const withId = available.filter(({ id }) => id === name);
  const found =
    available.find((model) => fullName(model) === name) ??
    withId.find(({ provider }) => provider === own?.provider || withId.length === 1);
  if (found) return found;
  const listed = (withId.length > 0 ? withId : available).slice(0, MAX_MODELS_LISTED);
  throw new Error(`"${name}" names no one model. Choose from: ${listed.map(fullName).join(", ")}`);
}

function fullName({ provider, id }: ModelName): string {
  return `${provider}/${id}`;
}
