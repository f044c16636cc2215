// What OpenCode 2 does when a person asks it to. All goes through its client, and no key is typed.

import { nodeHost } from "../node/host.ts";
import { warningToast } from "../opencode/toast.ts";
import { RpcError } from "../runtime/errors.ts";
import { sleep } from "../runtime/host.ts";
import type { ChatMessage } from "../runtime/protocol.d.ts";
import type { Controls } from "../runtime/writer/adapter.ts";
import type { Api } from "./api.d.ts";
import { answerTo, type Request } from "./dialogs.ts";
import { followDrafts } from "./drafts.ts";
import type { StatusState } from "./machine.ts";
import { toChatMessages } from "./messages.ts";
import type { Private, Selection } from "./private.ts";
import { locationOf, shellsOf, shownId } from "./seen.ts";

const RETRY_INTERVAL_MS = 100;
/** A session, its modes and its models take a moment to load. */
const MAX_TRIES = 300;
/** The end of a background command begins a turn within this. */
const WAKE_UP_MS = 500;
const PAGE_SIZE = 100;

/** `state` gives the status machine's state. */
export function controlsOf(api: Api, own: Private, state: () => StatusState): Controls {
  const { client, data, ui } = api;
  const drafts = followDrafts(api);
  const shown = () => shownId(api, state().shown);

  /** The first screen has no session until something is sent from it. */
  async function shownOrNewSession(): Promise<string> {
    if (ui.router.current().type !== "home") {
      return eventually(shown, "it has not opened its session");
    }
    const selection = await selected(own);
    const { directory } = locationOf(api, undefined);
    const { id } = await client.session.create({ location: { directory }, ...selection });
    await data.session.sync(id);
    ui.router.navigate({ type: "session", sessionID: id });
    return id;
  }

  /** Does all that OpenCode's editor does before it sends a prompt. */
  async function preparedSession(): Promise<string> {
    const sessionID = await shownOrNewSession();
    const { agent, model } = await selected(own);
    if (shown() !== sessionID) throw new Error("it has just been switched to another session");
    const session = data.session.get(sessionID);
    await giveVariables(api, own, sessionID);
    if (session?.agent !== agent) await client.session.switchAgent({ sessionID, agent });
    await client.session.switchModel({ sessionID, model });
    if (session?.revert) await client.session.revert.commit({ sessionID });
    return sessionID;
  }

  function request(question: string): Request {
    const found = state().requests.find(({ id }) => id === question);
    if (!found) throw new RpcError("not_found", "that question is no longer open");
    return found;
  }

  const interrupt = () => stopRuns(api, state);

  return {
    name: "opencode",
    title: "OpenCode",
    async submit(text) {
      await client.session.prompt({ sessionID: await preparedSession(), text, delivery: "steer" });
    },
    async commands() {
      const list = () => data.location.command.list(locationOf(api, shown()));
      return (await eventually(list, "it has not read its commands")).map(({ name }) => name);
    },
    async runCommand(name, text) {
      const sessionID = await preparedSession();
      await client.session.command({ sessionID, name, text, delivery: "steer" });
      return undefined;
    },
    draft: drafts.all,
    appendToDraft: (text) => Promise.resolve(drafts.append(text)),
    interrupt,
    async messages(count) {
      const sessionID = shown();
      const messages: ChatMessage[] = [];
      let page: { order: "desc" } | { cursor: string } | undefined = { order: "desc" };
      while (sessionID && page && messages.length < count) {
        const { data, cursor } = await client.message.list({
          sessionID,
          limit: PAGE_SIZE,
          ...page,
        });
        messages.unshift(...data.toReversed().flatMap(toChatMessages));
        page = cursor.next && data.length > 0 ? { cursor: cursor.next } : undefined;
      }
      return messages;
    },
    async permit(requestID, decision) {
      const { sessionID } = request(requestID);
      const reply = decision === "deny" ? "reject" : decision;
      await client.permission.reply({ sessionID, requestID, decision: reply });
    },
    async choose(formID, answers) {
      const form = request(formID);
      const answer = answers && "fields" in form && answerTo(form, answers);
      if (answer) await client.session.form.reply({ sessionID: form.sessionID, formID, answer });
      else await dismiss(api, form);
    },
    async rename(title) {
      await client.session.update({ sessionID: await shownOrNewSession(), title });
      return title;
    },
    showWarning: (text) => ui.toast.show(warningToast(text)),
    /** The server outlives the terminal, and would go on with its work where nobody sees it. */
    async end(pid) {
      await interrupt();
      const shells = state().sessions.flatMap(({ id: session }) =>
        shellsOf(api, session).map(({ id }) => ({ id, location: locationOf(api, session) })),
      );
      // One that has ended meanwhile is as good.
      await Promise.allSettled(shells.map((shell) => client.shell.remove(shell)));
      if (shells.length > 0) await sleep(nodeHost, WAKE_UP_MS).then(interrupt);
      process.kill(pid, "SIGTERM");
    },
  };
}

/** Stops the runs of the terminal's sessions, or only those of `only` and its subagents. */
export async function stopRuns(api: Api, state: () => StatusState, only?: string): Promise<void> {
  const running = state().sessions.filter((it) => it.isRunning && it.root === (only ?? it.root));
  // A subagent's end would begin a turn in the session that started it, so that is stopped last too.
  for (const sessionID of [...running.map(({ id }) => id), ...running.map(({ root }) => root)]) {
    await api.client.session.interrupt({ sessionID });
  }
  // That leaves a dialog on the screen. It may have gone by itself, which is as good.
  const left = state().requests.filter((it) => running.some(({ id }) => id === it.sessionID));
  await Promise.allSettled(left.map((request) => dismiss(api, request)));
}

/** Waits for the mode and the model that the editor shows. */
export function selected(own: Private): Promise<Selection> {
  return eventually(() => own.selection(), "it has no mode or no model selected");
}

/** Without these, a session's commands get the variables of whichever terminal has started the server. */
export async function giveVariables({ client }: Api, own: Private, sessionID: string) {
  const variables = own.variables();
  if (variables) await client.session.environment({ sessionID, variables });
}

/** The terminal takes the dialog away even if its server has forgotten the request. */
function dismiss({ data }: Api, request: Request): Promise<unknown> {
  const { id, sessionID } = request;
  if ("fields" in request) return data.session.form.cancel({ sessionID, formID: id });
  return data.session.permission.reply({ sessionID, requestID: id, decision: "reject" });
}

async function eventually<Value>(read: () => Value | undefined, lack: string): Promise<Value> {
  for (let tries = 0; tries < MAX_TRIES; tries += 1) {
    const value = read();
    if (value) return value;
    await sleep(nodeHost, RETRY_INTERVAL_MS);
  }
  throw new RpcError("refused", lack);
}
