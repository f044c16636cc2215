// The session that OpenCode 2 shows, as a record has it.

import { swallow } from "../runtime/error-log.ts";
import { fingerprint } from "../runtime/restore/comparison.ts";
import type { Session } from "../runtime/writer/adapter.ts";
import type { Api, ModelRef, SessionInfo } from "./api.d.ts";
import type { Private, Selection } from "./private.ts";
import { locationOf } from "./seen.ts";

export function describeSession(api: Api, own: Private, id: string | undefined): Session {
  const session = api.data.session.get(id ?? "");
  return {
    cwd: locationOf(api, id).directory,
    mode: "tui",
    // The session of a `--server` is that server's, and goes on there.
    isRestorable: !process.argv.some((word) => /^--server(=|$)/.test(word)),
    session_id: session?.id ?? null,
    title: session?.title,
    model: session?.model ? nameOf(session.model) : null,
    context: session ? contextOf(api, session) : null,
    cost: session ? api.data.session.cost(session.id) : null,
    choices: session && choicesOf(api, own, session),
  };
}

/** The server's settings count, and they depend on the variables of whichever terminal has started it. */
function choicesOf(api: Api, own: Private, session: SessionInfo): Session["choices"] {
  let selected: Selection | undefined;
  try {
    selected = own.selection();
  } catch (error) {
    swallow("selection")(error);
    // No prompt is sent to a release whose selection cannot be read.
    return { release: "2" };
  }
  const { agent, provider } = api.data.location;
  const mode = agent.list(session.location)?.find(({ id }) => id === selected?.agent);
  const providers = provider.list(session.location);
  if (!selected || !mode || !providers) return undefined;
  const { providerID } = selected.model;
  const { baseURL = "", apiKey = "" } = {
    ...providers.find(({ id }) => id === providerID)?.settings,
    ...modelInfo(api, session, selected.model)?.settings,
  };
  return {
    release: "2",
    mode: mode.id,
    model: nameOf(selected.model),
    address: fingerprint(baseURL),
    account: fingerprint(apiKey),
    "set of permissions": fingerprint(
      JSON.stringify([mode.permissions, session.permissions ?? []]),
    ),
    // A choice that the interrupted agent lacked is not compared, so only the step to accepting all is held.
    ...(!own.acceptsAll() && { "setting for permission requests": "prompt" }),
  };
}

function contextOf(api: Api, session: SessionInfo): Session["context"] {
  const window = (session.model && modelInfo(api, session, session.model)?.limit.context) || null;
  const latest = api.data.session.message
    .list(session.id)
    .findLast((it) => it.type === "compaction" || (it.type === "assistant" && it.tokens?.output));
  // The use is not known just after a compaction.
  if (latest?.type !== "assistant" || !latest.tokens) {
    return { tokens: null, window, percent: null };
  }
  const { input, output, cache } = latest.tokens;
  const tokens = input + output + cache.read + cache.write;
  return { tokens, window, percent: window && (100 * tokens) / window };
}

function modelInfo({ data }: Api, { location }: SessionInfo, model: ModelRef) {
  return data.location.model.list(location)?.find((it) => nameOf(it) === nameOf(model));
}

function nameOf({ providerID, id }: ModelRef): string {
  return `${providerID}/${id}`;
}
