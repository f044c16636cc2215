// Reads the main conversation from its session file, as far as a provider may be sent it.
//
// A provider gets what it has had there. For what only another has had, the user is asked once.

import { dirname } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { CONSENTS } from "../../../../view/in-pi.ts";
import { swallow } from "../../../runtime/error-log.ts";
import type { MainAccess } from "../../../runtime/protocol.d.ts";
import { NO, YES } from "../../../runtime/status/dialogs.ts";
import { branchOf, readSession } from "../../api/session-file.ts";
import type { Core } from "../../core.ts";
import { sanitize } from "../../text.ts";
import { isFolder, sizeOf } from "../../user-files/index.ts";
import type { MemberRole } from "../role.ts";
import { recipientOf, sentIn, textsIn, VIRTUAL_API } from "../sent.ts";
import type { AsSent } from "../transcript.ts";
import { saidSinceSummary } from "./said.ts";

/** The latest summary is nearly always this near to the file's end. */
const END_BYTES = 8 * 1024 * 1024;
/** An RPC host may show no dialogs, and must not wait for ever. */
const HOST_TIMEOUT_MS = 20_000;
const NOTHING: Part = { all: [], branch: [], entries: [] };
const UNSEEN = "The main conversation is left out, because this Pi cannot see its session file";
const NOT_NOTED =
  "The main conversation is left out until its next turn, which shows what its privacy filters let through";

interface Part {
  /** All that was read. It has the notes of what was sent, each after the pieces that it is about. */
  all: SessionEntry[];
  /** What any provider has had, if there are such notes. */
  toAny?: AsSent;
  branch: SessionEntry[];
  entries: SessionEntry[];
}

/** Some of the main conversation, for one provider. */
export interface Reading {
  entries: SessionEntry[];
  asSent: AsSent;
  /** Whether an entry is part of the conversation as it now stands. */
  isOnBranch: (id: string) => boolean;
  /** The user has agreed that the provider gets what only others have had. */
  isAgreed: boolean;
  /** Why something is missing, in words for a person and for a model. */
  leftOut?: string;
}

export class MainConversation {
  /** Resolves to what the daemon last said, or to nothing if it has not yet. */
  readonly access: () => Promise<MainAccess | undefined>;
  readonly #core: Core;
  readonly #role: MemberRole;
  /** By provider: a question that is open, was not answered, or whose answer could not be stored. */
  readonly #asked = new Map<string, Promise<boolean | undefined>>();

  constructor(core: Core, role: MemberRole, access: () => Promise<MainAccess | undefined>) {
    this.#core = core;
    this.#role = role;
    this.access = access;
  }

  /** The `recent` part is the latest summary, if there is one, and what was said since. */
  async read(
    ctx: ExtensionContext,
    model: Model<Api>,
    { session_file: file, providers }: MainAccess,
    part: "recent" | "whole",
  ): Promise<Reading> {
    // This also fails in time if the file is on a mount that hangs.
    const size = file ? await sizeOf(file) : 0;
    const { all, toAny, branch, entries } =
      file && size > 0 ? await readPart(file, size, part) : NOTHING;
    const provider = recipientOf(ctx, model);
    const toIt = sentIn(all, provider) ?? (() => undefined);
    const isOnBranch = (wanted: string) => branch.some(({ id }) => id === wanted);
    const own = { entries, isOnBranch, asSent: toIt, isAgreed: providers[provider] === true };
    // A new session has its folder before its file.
    if (file && size === 0 && !(await isFolder(dirname(file)))) return { ...own, leftOut: UNSEEN };
    if (!toAny) return { ...own, leftOut: all.some(isReply) ? NOT_NOTED : undefined };

    const lacksSome = textsIn(entries).some((text) => !toIt(text) && toAny(text));
    if (!lacksSome) return own;
    const isAgreed = providers[provider] ?? (await this.#askOnce(ctx, model, provider));
    if (isAgreed) return { ...own, asSent: (text) => toIt(text) ?? toAny(text), isAgreed };
    const cause =
      isAgreed === false
        ? `as the user chose; to be asked again, run: pictl profile ask-again ${this.#role.profile}`
        : "because nobody has agreed to that";
    const leftOut = `What ${model.provider} has not had of the main conversation is left out, ${cause}`;
    return { ...own, leftOut };
  }

  /** For an agent that is about to start on `model`. A virtual one's provider is not known yet. */
  async leftOutFor(ctx: ExtensionContext, model: Model<Api>): Promise<string | undefined> {
    const access = await this.access();
    if (!access?.view_tokens || model.api === VIRTUAL_API) return undefined;
    return (await this.read(ctx, model, access, "recent")).leftOut;
  }

  /** Resolves to nothing if nobody answers. */
  #askOnce(
    ctx: ExtensionContext,
    model: Model<Api>,
    provider: string,
  ): Promise<boolean | undefined> {
    // For a background agent, its parent has asked the user.
    if (!ctx.hasUI || this.#role.kind === "agent") return Promise.resolve(undefined);
    const answer = this.#asked.get(provider) ?? this.#ask(ctx, model, provider);
    this.#asked.set(provider, answer);
    return answer;
  }

  async #ask(
    ctx: ExtensionContext,
    model: Model<Api>,
    provider: string,
  ): Promise<boolean | undefined> {
    const { profile } = this.#role;
    const timeout = ctx.mode === "rpc" ? HOST_TIMEOUT_MS : undefined;
    const question = CONSENTS.shareMain(profile, sanitize(model.provider)).join("\n");
    // With `confirm`, Esc would count as a no, and be stored.
    const reply = await ctx.ui.select(question, [YES, NO], { signal: ctx.signal, timeout });
    if (reply === undefined) return undefined;
    const isAllowed = reply === YES;
    await this.#core.daemon
      .request("seats.share", { profile, provider, is_allowed: isAllowed })
      .then(() => this.#asked.delete(provider), swallow("profile"));
    return isAllowed;
  }
}

async function readPart(
  file: string,
  size: number,
  part: "recent" | "whole",
  bytes = part === "recent" ? END_BYTES : size,
): Promise<Part> {
  const { entries: all } = await readSession(file, Math.max(0, size - bytes));
  const branch = branchOf(all);
  const toAny = sentIn(all);
  // An extension has taken these back, or replaced their text.
  const edited = new Set(branch.map((entry) => entry.type === "context_edit" && entry.targetId));
  const wanted = part === "whole" ? branch : saidSinceSummary(branch, toAny);
  const entries = wanted.filter(({ id }) => !edited.has(id));
  const mayLackSummary = bytes < size && entries[0]?.type !== "compaction";
  return mayLackSummary ? readPart(file, size, part, 4 * bytes) : { all, toAny, branch, entries };
}

function isReply(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role === "assistant";
}
