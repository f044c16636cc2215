// How far this Pi can reach: what `pictl` sees of its process, its flags, and where its requests go.

import type { Api, Model } from "@earendil-works/pi-ai";
import { readStoredCredential, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { Reach } from "../../runtime/protocol.d.ts";
import { runProgram } from "../subprocess.ts";
import { fingerprint } from "../../runtime/comparison.ts";

/** A sandbox may hide `pictl` itself. No restored Pi has this limit, so such an entry is not started blindly. */
const UNSEEN: Reach = { variables: [], wrappers: [], limits: ["programs"], choices: {} };
/** A machine is at its busiest while all its agents are restored. */
const TIMEOUT_MS = 30_000;

/** This is kept through reloads and upgrades, so no key may be renamed. */
interface ProcessReach {
  /** The variables at the start. Extensions add others later, which differ from process to process. */
  variables: NodeJS.ProcessEnv;
  found?: Reach;
}

/** Call as the extension loads. */
export function processReach(core: Core): ProcessReach {
  return core.keep("reach", () => ({ variables: { ...process.env } }));
}

/** All of it but the flags. It never fails. */
export async function readReach(core: Core, ctx: ExtensionContext): Promise<Reach> {
  const [ofProcess, ofModel] = await Promise.all([askPictl(core), modelChoices(ctx)]);
  return { ...ofProcess, choices: { ...ofProcess.choices, ...ofModel } };
}

async function askPictl(core: Core): Promise<Reach> {
  const kept = processReach(core);
  try {
    const run = () =>
      runProgram(core.install.pictl, ["plugin", "reach"], kept.variables, TIMEOUT_MS);
    kept.found ??= JSON.parse(await run()) as Reach;
    return kept.found;
  } catch {
    return UNSEEN;
  }
}

async function modelChoices({ model, modelRegistry }: ExtensionContext): Promise<Reach["choices"]> {
  if (!model) return {};
  const account = await accountOf(modelRegistry, model as Model<Api>).catch(() => "");
  return {
    model: `${model.provider}/${model.id}`,
    address: fingerprint(model.baseUrl),
    account: fingerprint(account),
  };
}

/** Neither a login is renewed for this, nor a command run that may ask for a password. */
async function accountOf(
  registry: ExtensionContext["modelRegistry"],
  model: Model<Api>,
): Promise<string> {
  const login = readStoredCredential(model.provider) as Record<string, unknown> | undefined;
  if (registry.isUsingOAuth(model)) {
    return JSON.stringify([login?.accountId, login?.email, login?.enterpriseUrl]);
  }
  const { source } = registry.getProviderAuthStatus(model.provider);
  if (source === "models_json_command") return source;
  const key = source === "stored" ? login?.key : undefined;
  if (typeof key === "string" && key.startsWith("!")) return key;
  return (await registry.getApiKeyForProvider(model.provider)) ?? "";
}
