// How far this Pi can reach: what `pictl` sees of its process, its flags, and where its requests go.

import type { Api, Model } from "@earendil-works/pi-ai";
import { readStoredCredential, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../../node/host.ts";
import { swallow } from "../../runtime/error-log.ts";
import { outputOf, PATIENTLY } from "../../runtime/host.ts";
import type { Reach } from "../../runtime/protocol.d.ts";
import { fingerprint } from "../../runtime/restore/comparison.ts";
import { parseJson } from "../../runtime/text/json.ts";
import type { Core } from "../core.ts";

/** A sandbox may hide `pictl` itself. No restored Pi has this limit, so such an entry is not started blindly. */
const UNSEEN: Reach = { variables: [], wrappers: [], limits: ["programs"], choices: {} };

/** The process's reach is kept through reloads and upgrades, so no key may be renamed. */
interface ProcessReach {
  /** The variables at the start. Extensions add others later, which differ from process to process. */
  variables: NodeJS.ProcessEnv;
  found?: Reach;
}

/** Call as the extension loads. */
export function processReach(core: Core): ProcessReach {
  return core.keep("reach", () => ({ variables: { ...process.env } }));
}

/** This Pi's reach, but for its flags. It never fails. */
export async function readReach(core: Core, ctx: ExtensionContext): Promise<Reach> {
  const [ofProcess, ofModel] = await Promise.all([askPictl(core), modelChoices(ctx)]);
  return { ...ofProcess, choices: { ...ofProcess.choices, ...ofModel } };
}

async function askPictl(core: Core): Promise<Reach> {
  const kept = processReach(core);
  const options = { ...PATIENTLY, env: kept.variables };
  kept.found ??= await outputOf(nodeHost, [core.install.pictl, "plugin", "reach"], options)
    .then((printed) => parseJson(printed) as Reach | undefined)
    .catch(swallow("reach"));
  return kept.found ?? UNSEEN;
}

async function modelChoices({ model, modelRegistry }: ExtensionContext): Promise<Reach["choices"]> {
  if (!model) return {};
  const account = await accountOf(modelRegistry, model as Model<Api>).catch(swallow("reach"));
  return {
    model: `${model.provider}/${model.id}`,
    address: fingerprint(model.baseUrl),
    account: fingerprint(account ?? ""),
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
