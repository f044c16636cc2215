// The tools that a profile gives its agents. Windows only read its memory.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { HANDOFF_OUTCOMES } from "../../../view/in-pi.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { withoutEnd } from "../../runtime/text/shorten.ts";
import { readSession } from "../api/session-file.ts";
import { pageResult, textResult, type Tools } from "../api/tools.ts";
import type { Core } from "../core.ts";
import { asPrivate } from "./private-results.ts";
import type { MemberRole } from "./role.ts";
import { lastModelOf, transcriptFor } from "./sent.ts";
import { tell } from "./tell.ts";

const MAX_RESULTS = 20;
const PREVIEW_LENGTH = 300;
const SEARCH_TIMEOUT_MS = 60_000;

export function registerTools(tools: Tools, core: Core, { kind, profile }: MemberRole): void {
  if (kind !== "agent") {
    tools.add({
      name: "tell",
      label: "Tell",
      description:
        "Sends a message, or the reply to a question, to an open window or background agent of this profile.",
      parameters: Type.Object({
        id: Type.String({ description: "The window's or agent's id." }),
        message: Type.String({ description: "The whole message." }),
      }),
      execute: async (_call, { id, message }) =>
        textResult(await tell(core, { profile, to: id, text: message })),
    });
  }

  tools.add({
    name: "search_handoffs",
    label: "Search handoffs",
    description:
      "Finds a phrase in the profile's handoffs and their transcripts, newest first. An empty one lists them.",
    parameters: Type.Object({ text: Type.String() }),
    async execute(_call, { text }) {
      const request = { profile, search: text, limit: MAX_RESULTS };
      const found = await core.daemon.request("profiles.handoffs", request, {
        ...WAIT_FOR_DAEMON,
        timeoutMs: SEARCH_TIMEOUT_MS,
      });
      const lines = found.map(({ id, outcome, ended_at, text, snippet }) => {
        // A snippet comes straight from the file, and has passed no filter.
        const place = snippet ? "(The phrase is in its transcript.) " : "";
        const preview = place + withoutEnd(text, PREVIEW_LENGTH);
        return `${id} (${HANDOFF_OUTCOMES[outcome]}, ${new Date(ended_at).toISOString()}): ${preview}`;
      });
      return textResult(lines.join("\n\n") || "No handoff matches.");
    },
  });

  tools.add({
    name: "read_handoff",
    label: "Read handoff",
    description: "Reads a whole handoff, or the transcript of the window that left it.",
    parameters: Type.Object({
      id: Type.String(),
      transcript: Type.Optional(Type.Boolean()),
      offset: Type.Optional(
        Type.Integer({ minimum: 0, description: "The character to start at." }),
      ),
    }),
    async execute(_call, { id, transcript, offset }, _signal, _onUpdate, ctx) {
      const [found] = await core.daemon.request(
        "profiles.handoffs",
        { profile, id, limit: 1 },
        WAIT_FOR_DAEMON,
      );
      if (!found) throw new Error(`No handoff has the id ${id}.`);
      const text = transcript
        ? await readTranscript(ctx, found.transcript)
        : `Task: ${found.task}\n\n${found.text}`;
      const page = pageResult(text, offset);
      return transcript ? asPrivate(page) : page;
    },
  });
}

async function readTranscript(ctx: ExtensionContext, path?: string | null): Promise<string> {
  if (!path) throw new Error("That window saved no transcript.");
  const model = lastModelOf(ctx);
  const text = model && transcriptFor(ctx, model, (await readSession(path)).entries);
  if (text) return text;
  throw new Error(
    "Your provider is not known to have had that conversation. Do not read its file unless the user tells you to.",
  );
}
