// The tools that a profile gives its agents. Windows only read its memory.

import { Type } from "typebox";
import type { Core } from "../core.ts";
import { WAIT_FOR_DAEMON } from "../daemon/policies.ts";
import { readChatMessages } from "../pi/session-file.ts";
import { textResult, type Tools } from "../pi/tools.ts";
import type { MemberRole } from "./role.ts";
import { tell } from "./tell.ts";
import { transcriptText } from "./transcript.ts";

const MAX_RESULTS = 20;
const PREVIEW_LENGTH = 300;
const SEARCH_TIMEOUT_MS = 60_000;
const PAGE_LENGTH = 40_000;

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
        const preview = snippet ? `in its transcript: ${snippet}` : text.slice(0, PREVIEW_LENGTH);
        return `${id} (${outcome}, ${new Date(ended_at).toISOString()}): ${preview}`;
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
    async execute(_call, { id, transcript, offset = 0 }) {
      const [found] = await core.daemon.request(
        "profiles.handoffs",
        { profile, id, limit: 1 },
        WAIT_FOR_DAEMON,
      );
      if (!found) throw new Error(`No handoff has the id ${id}.`);
      if (transcript && !found.transcript) throw new Error("That window saved no transcript.");
      const text = transcript
        ? transcriptText(await readChatMessages(found.transcript ?? ""))
        : `Task: ${found.task}\n\n${found.text}`;
      const end = offset + PAGE_LENGTH;
      return textResult(
        text.slice(offset, end).toWellFormed() +
          (end < text.length ? `\n[More from offset ${end}]` : ""),
      );
    },
  });
}
