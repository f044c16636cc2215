// Hands the key of `--api-key` on to an agent. It goes through a pipe of its own, because other
// programs can read a process's arguments and environment.

import { closeSync, readFileSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hasMethods } from "./misfits.ts";

/** Names the descriptor from which an agent reads its `ApiKey`, as JSON. */
export const KEY_VARIABLE = "PICTL_KEY_FD";

export interface ApiKey {
  provider: string;
  key: string;
}

/** What Pi's `--api-key` calls. Pi has no interface for it. */
interface RegistryInsides {
  runtime: { setRuntimeApiKey(provider: string, key: string): Promise<void> };
}

/** The key for `provider`, if only this process has it. */
export async function unstoredKey(
  { modelRegistry }: ExtensionContext,
  provider: string,
): Promise<ApiKey | undefined> {
  if (modelRegistry.getProviderAuthStatus(provider).source !== "runtime") return undefined;
  // The agent that cannot take the key ends at once, so its parent has to name the cause.
  takesKeys(modelRegistry);
  const key = await modelRegistry.getApiKeyForProvider(provider);
  return key === undefined ? undefined : { provider, key };
}

/** For an agent: uses the key that its parent has sent, if any. */
export async function takeApiKey({ modelRegistry }: ExtensionContext): Promise<void> {
  const descriptor = Number(process.env[KEY_VARIABLE]);
  Reflect.deleteProperty(process.env, KEY_VARIABLE);
  if (!descriptor) return;
  const { provider, key } = JSON.parse(readFileSync(descriptor, "utf8")) as ApiKey;
  closeSync(descriptor);
  const registry: object = modelRegistry;
  if (!takesKeys(registry)) {
    throw new Error("this Pi cannot take its parent's --api-key; store the key with /login");
  }
  await registry.runtime.setRuntimeApiKey(provider, key);
}

function takesKeys(registry: object): registry is RegistryInsides {
  const { runtime } = registry as Partial<RegistryInsides>;
  return hasMethods("modelRegistry.runtime", runtime, "setRuntimeApiKey");
}
