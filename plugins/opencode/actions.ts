// What OpenCode does when a person asks it to. All goes through its client, and no key is typed.

import type { Session as SessionInfo } from "@opencode-ai/sdk/v2";
import { nodeHost } from "../node/host.ts";
import { attempt } from "../runtime/error-log.ts";
import { RpcError } from "../runtime/errors.ts";
import { sleep } from "../runtime/host.ts";
import type { Controls } from "../runtime/writer/adapter.ts";
import type { Api, Editor, Failure, PromptSettings } from "./api.d.ts";
import { busySessions, ownRequests, type AnyRequest, type StatusState } from "./machine.ts";
import type { Selection } from "./selection.ts";
import { shownSession, toChatMessages } from "./session.ts";
import { warningToast } from "./toast.ts";

type Response<Data = unknown> = Promise<{ data?: Data; error?: unknown }>;

/** OpenCode has no event for a change of screen. */
const RETRY_INTERVAL_MS = 100;
/** A session that was named on the command line takes a moment to open. */
const MAX_TRIES = 300;

/** `state` gives the status machine's state. `show` tells it of a session that is about to be on the screen. */
export function controlsOf(
  api: Api,
  state: () => StatusState,
  show: (session: SessionInfo) => void,
  selection: Selection,
): Controls {
  const { client } = api;

  /** The first screen has no session until something is sent from it. */
  async function shownOrNewSession(): Promise<SessionInfo> {
    const isOpening = () => api.route.current.name === "session" && !shownSession(api, undefined);
    for (let tries = 0; isOpening(); tries += 1) {
      if (tries === MAX_TRIES) throw new RpcError("refused", "it has not opened its session");
      await sleep(nodeHost, RETRY_INTERVAL_MS);
    }
    const shown = shownSession(api, state().shown);
    if (shown) return shown;
    const created = await dataOf(client.session.create({}));
    if (!created) throw new Error("OpenCode made no session");
    api.route.navigate("session", { sessionID: created.id });
    show(created);
    return created;
  }

  /** OpenCode selects the mode and model of a session's last prompt once it has read the messages. */
  async function settingsFor(sessionID: string): Promise<PromptSettings> {
    const isRead = async () =>
      api.state.session.messages(sessionID).length > 0 ||
      !(await dataOf(client.session.messages({ sessionID, limit: 1 })))?.length;
    for (let tries = 0; tries < MAX_TRIES; tries += 1) {
      const settings = api.state.ready && (await isRead()) && selection();
      if (settings) return settings;
      await sleep(nodeHost, RETRY_INTERVAL_MS);
    }
    throw new Error("it has no mode or no model selected");
  }

  function showsEditor(): boolean {
    const { name, params } = api.route.current;
    const { shown } = state();
    const hasDialog = ownRequests(state()).length > 0;
    return name === "home" || (name === "session" && params?.sessionID === shown && !hasDialog);
  }

  let lastEditor: Editor | null = null;

  /** A menu's search field is an editor too, and takes the focus from the one that has the draft. */
  function promptEditor(): Editor | null {
    const focused = showsEditor() && !api.ui.dialog.open ? api.renderer.currentFocusedEditor : null;
    lastEditor = focused ?? lastEditor;
    return lastEditor;
  }
  attempt("editor", promptEditor);
  api.renderer.on("focused_editor", () => attempt("editor", promptEditor));

  return {
    name: "opencode",
    title: "OpenCode",
    async submit(text) {
      const { id } = await shownOrNewSession();
      const parts = [{ type: "text" as const, text }];
      const settings = await settingsFor(id);
      await dataOf(client.session.promptAsync({ sessionID: id, parts, ...settings }));
    },
    async commands() {
      return ((await dataOf(client.command.list())) ?? []).map(({ name }) => name);
    },
    async runCommand(command, args) {
      const { id: sessionID } = await shownOrNewSession();
      const { model, ...settings } = await settingsFor(sessionID);
      const chosen = { ...settings, model: `${model.providerID}/${model.modelID}` };
      await dataOf(client.session.command({ sessionID, command, arguments: args, ...chosen }));
      return undefined;
    },
    draft() {
      const editor = promptEditor();
      return editor && !editor.isDestroyed ? editor.plainText : "";
    },
    async appendToDraft(text) {
      // OpenCode drops the text if its editor is not on the screen.
      while (!showsEditor()) await sleep(nodeHost, RETRY_INTERVAL_MS);
      const gap = promptEditor()?.plainText ? "\n\n" : "";
      await dataOf(client.tui.appendPrompt({ text: gap + text }));
      return true;
    },
    async interrupt() {
      const before = state();
      for (const sessionID of busySessions(before)) {
        await dataOf(client.session.abort({ sessionID }));
      }
      // An abort leaves the dialog on the screen. It may have gone by itself, which is as good.
      for (const request of ownRequests(before)) await dismiss(api, request);
    },
    async messages(limit) {
      const session = shownSession(api, state().shown);
      const messages =
        session && (await dataOf(client.session.messages({ sessionID: session.id, limit })));
      return messages?.flatMap(({ info, parts }) => toChatMessages(info, parts)) ?? [];
    },
    async permit(requestID, decision) {
      const reply = decision === "deny" ? "reject" : decision;
      await dataOf(client.permission.reply({ requestID, reply }));
    },
    async choose(requestID, answers) {
      const { question } = client;
      await dataOf(
        answers ? question.reply({ requestID, answers }) : question.reject({ requestID }),
      );
    },
    async rename(title) {
      await dataOf(client.session.update({ sessionID: (await shownOrNewSession()).id, title }));
      return title;
    },
    showWarning: (text) => api.ui.toast(warningToast(text)),
    end: (pid) => process.kill(pid, "SIGTERM"),
  };
}

function dismiss({ client }: Api, request: AnyRequest): Response {
  const requestID = request.id;
  if ("questions" in request) return client.question.reject({ requestID });
  return client.permission.reply({ requestID, reply: "reject" });
}

async function dataOf<Data>(response: Response<Data>): Promise<Data | undefined> {
  const { data, error } = await response;
  if (!error) return data;
  const cause = (error as Failure).data?.message ?? JSON.stringify(error);
  throw new RpcError("refused", `OpenCode refused: ${cause}`);
}
