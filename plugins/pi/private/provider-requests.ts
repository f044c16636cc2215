// Tells what a provider is really sent, after every extension's filters, and adds to it before them.
//
// No event of Pi's shows that, because an extension that is loaded later changes what ours has seen.
// So public hooks of the session's agent are wrapped, which run around all such handlers.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, Message, Model } from "@earendil-works/pi-ai";
import type { Extension, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../runtime/error-log.ts";
import { Listeners } from "../../runtime/events/listeners.ts";
import { agentSessionOf } from "./agent-sessions.ts";
import { loadedExtensions } from "./loaded-extensions.ts";
import { fits, hasMethods, replace } from "./misfits.ts";

export interface ProviderRequest {
  /** The model that answers, which for a virtual model is the one that the request was routed to. */
  model: Model<Api>;
  /** The request's body, in the provider's own format. */
  payload: unknown;
}

/** The events by which an extension can keep some of the conversation from the provider. */
const FILTER_EVENTS = ["context", "context_with_system", "before_provider_request"];

const listenersByLoad = new WeakMap<ExtensionAPI, Listeners<[ProviderRequest]>>();

/** Adds a listener, which must be done between runs. Returns a function that removes the listener. */
export function onProviderRequest(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  listener: (request: ProviderRequest) => unknown,
): () => void {
  const listeners = listenersByLoad.get(pi) ?? watchRequests(pi, ctx);
  listenersByLoad.set(pi, listeners);
  return listeners.add(listener);
}

export type Addition = (messages: AgentMessage[], model: Model<Api>) => Promise<AgentMessage[]>;

/**
 * Lets each of `additions` put text into each request, which every filter then sees. This must be done
 * between runs. Returns a function that ends it.
 */
export function addToRequests(ctx: ExtensionContext, additions: Addition[]): () => void {
  const agent = agentSessionOf(ctx)?.agent;
  const fitsAgent = hasMethods("session.agent", agent, "prepareRequest", "transformContext");
  if (!fitsAgent || !agent) return () => undefined;
  const { prepareRequest, transformContext } = agent;
  /** The model of the present request. The selected one may be virtual, or have just been changed. */
  let model: Model<Api> | undefined;
  let isAdding = true;

  const hooks: Pick<typeof agent, "prepareRequest" | "transformContext"> = {
    async prepareRequest(request, signal) {
      const update = await prepareRequest?.(request, signal);
      model = update?.model ?? request.model;
      return update ?? undefined;
    },
    async transformContext(conversation, signal) {
      let messages = conversation;
      for (const add of additions) if (isAdding && model) messages = await add(messages, model);
      return (await transformContext?.(messages, signal)) ?? messages;
    },
  };
  replace("session.agent", agent, hooks);
  return () => {
    isAdding = false;
    if (agent.prepareRequest === hooks.prepareRequest) agent.prepareRequest = prepareRequest;
    if (agent.transformContext === hooks.transformContext) {
      agent.transformContext = transformContext;
    }
  };
}

/** Whether another extension handles one of the events, and so may be a privacy filter. */
export function mayHaveFilter(ctx: ExtensionContext, events = FILTER_EVENTS): boolean {
  const isOurs = ({ flags }: Extension) => flags.has("pictl-profile");
  const filters = ({ handlers }: Extension) => events.some((event) => handlers.get(event)?.length);
  const find = () => loadedExtensions(ctx)?.some((one) => !isOurs(one) && filters(one));
  const found = attempt("filters", find);
  return !fits("session.resourceLoader", found !== undefined) || found === true;
}

function watchRequests(pi: ExtensionAPI, ctx: ExtensionContext): Listeners<[ProviderRequest]> {
  const listeners = new Listeners<[ProviderRequest]>();
  const agent = agentSessionOf(ctx)?.agent;
  if (!hasMethods("session.agent", agent, "convertToLlm") || !agent) return listeners;
  const { convertToLlm, onPayload } = agent;
  /** What the provider's code was given for the present request, until it shows its payload. */
  let messages: Message[] | undefined;

  const hooks: Pick<typeof agent, "convertToLlm" | "onPayload"> = {
    async convertToLlm(conversation) {
      messages = await convertToLlm(conversation);
      return messages;
    },
    async onPayload(draft, model) {
      messages = undefined;
      const payload = (await onPayload?.(draft, model)) ?? draft;
      // A filter refuses a request by aborting the run.
      if (!agent.signal?.aborted) listeners.emit({ model, payload });
      return payload;
    },
  };
  replace("session.agent", agent, hooks);

  // Some extensions' providers show no payload. No filter can change theirs either.
  pi.on("message_end", ({ message }, { modelRegistry }) => {
    if (message.role !== "assistant" || !messages) return;
    const model = modelRegistry.find(message.provider, message.model);
    const hasAnswered = message.stopReason !== "error" && message.stopReason !== "aborted";
    if (model && hasAnswered) listeners.emit({ model, payload: messages });
    messages = undefined;
  });
  pi.on("session_shutdown", ({ reason }) => {
    // The agent outlasts only a reload. As a headless window quits, it still takes a turn.
    if (reason !== "reload") return;
    listeners.clear();
    if (agent.convertToLlm === hooks.convertToLlm) agent.convertToLlm = convertToLlm;
    if (agent.onPayload === hooks.onPayload) agent.onPayload = onPayload;
  });
  return listeners;
}
