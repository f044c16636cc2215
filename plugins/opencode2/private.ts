// What OpenCode 2's published interface does not tell. This is the one place that reads its own state.

import { followContexts, UNREADABLE } from "../opencode/contexts.ts";
import type { Api, ModelRef } from "./api.d.ts";

interface Model {
  providerID: string;
  modelID: string;
  variant?: string;
}

/** As much of its contexts as is used. Each has some of these keys. */
interface Context {
  agent?: { current?: () => { id: string } | undefined; set(id: string): void };
  model?: { ready: boolean; selection?: () => Model | undefined; set(model: Model): void };
  connection?: { status?: () => string };
  mode?: unknown;
  localServer?: boolean;
  variables?: Record<string, string>;
}

/** The mode and the model that the editor shows, and so would send a prompt with. */
export interface Selection {
  agent: string;
  model: ModelRef;
}

export type Private = ReturnType<typeof followPrivate>;

export function followPrivate({ ui }: Api) {
  const contexts = followContexts((render) => ui.slot({ append: "app", render }));
  const find = (test: (context: Context) => unknown) =>
    (contexts() as (Context | undefined)[] | undefined)?.find((it) => it && test(it));
  const local = () => find(({ agent, model }) => agent?.current && model?.selection);
  const terminal = () => find((context) => context.localServer !== undefined);

  return {
    /** Gives nothing while OpenCode has not chosen yet. Throws if this release cannot be read. */
    selection(): Selection | undefined {
      if (!contexts()) return undefined;
      const { agent, model } = local() ?? {};
      if (!agent || !model || !terminal()) throw new Error(UNREADABLE);
      const [mode, chosen] = [agent.current?.(), model.selection?.()];
      if (!mode || !chosen || !model.ready) return undefined;
      const { providerID, modelID: id, variant } = chosen;
      return { agent: mode.id, model: { providerID, id, variant } };
    },
    /** Selects in the editor as a person would. OpenCode ignores a mode or a model that it lacks. */
    select(mode: string, model: string): void {
      const [providerID = "", ...rest] = model.split("/");
      local()?.agent?.set(mode);
      local()?.model?.set({ providerID, modelID: rest.join("/") });
    },
    /** What the terminal gives its sessions for their commands. It gives none to a `--server`. */
    variables: () => terminal()?.variables,
    acceptsAll: () => find(({ mode }) => mode === "autoaccept") !== undefined,
    isConnected: () =>
      (find(({ connection }) => connection?.status)?.connection?.status?.() ?? "connected") ===
      "connected",
  };
}
