// The mode and the model that OpenCode's editor shows, and so would send a prompt with.
//
// The published interface has only those of the last prompt. This is the one place that reads
// OpenCode's own state.

import type { Api, PromptSettings } from "./api.d.ts";
import { followContexts, UNREADABLE } from "./contexts.ts";

/** As much of OpenCode's context `Local` as is used. */
interface Local {
  agent: { current(): { name: string } | undefined };
  model: {
    ready: boolean;
    current(): PromptSettings["model"] | undefined;
    variant: { current(): string | undefined };
  };
}

/** Gives nothing while OpenCode has not chosen yet. Throws if this release cannot be read. */
export type Selection = () => PromptSettings | undefined;

export function followSelection(api: Api): Selection {
  const contexts = followContexts((app) => api.slots.register({ slots: { app } }));
  return () => {
    const known = contexts();
    return known && selectionIn(known);
  };
}

export function selectionIn(contexts: unknown[]): PromptSettings | undefined {
  const local = contexts.find(isLocal);
  if (!local) throw new Error(UNREADABLE);
  const agent = local.agent.current()?.name;
  const model = local.model.current();
  if (!agent || !model || !local.model.ready) return undefined;
  const { providerID, modelID } = model;
  return { agent, model: { providerID, modelID }, variant: local.model.variant.current() };
}

function isLocal(context: unknown): context is Local {
  const { agent, model } = (context ?? {}) as {
    agent?: { current?: unknown };
    model?: { current?: unknown; variant?: { current?: unknown } };
  };
  const readers = [agent?.current, model?.current, model?.variant?.current];
  return readers.every((reader) => typeof reader === "function");
}
