// Passes the conversation on to those who are attached. While nobody is, nothing is read or kept.

import { sleep } from "../host.ts";
import { updateSince } from "../link/chat-updates.ts";
import { LONG_POLL_MS, type LinkParts } from "../link/handlers.ts";
import type { Prompts } from "../link/prompts.ts";
import type { Activity, ChatUpdate, LinkFollow } from "../protocol.d.ts";
import type { AgentState } from "./adapter.ts";
import { Transcript } from "./transcript.ts";

/** How far back a viewer's replay goes. */
const MESSAGES_FOLLOWED = 200;
const FRAME_MS = 100;
/** A viewer comes back within this, also after a restart of the daemon. */
const FORGET_AFTER_MS = 3 * LONG_POLL_MS;

export class Viewers {
  readonly #parts: LinkParts;
  readonly #prompts: Prompts;
  readonly #look: () => AgentState;
  #transcript?: Transcript;
  #cancelForgetting?: () => void;
  /** The one reading of the messages that is under way. */
  #reading?: Promise<void>;
  #isStale = true;
  #written = "";

  constructor(parts: LinkParts, prompts: Prompts, look: () => AgentState) {
    this.#parts = parts;
    this.#prompts = prompts;
    this.#look = look;
  }

  /** Any state that the writer is shown may come with new messages, unless the model has only written on. */
  onShown({ activity }: AgentState): void {
    if (!this.#transcript) return;
    const written = activity.work?.text ?? "";
    this.#isStale ||= this.#written === "" || written.length <= this.#written.length;
    this.#written = written;
  }

  async follow({ after }: LinkFollow): Promise<ChatUpdate | null> {
    const { clock, changed, agent } = this.#parts;
    this.#isStale ||= !this.#transcript;
    this.#transcript ??= new Transcript();
    const transcript = this.#transcript;
    this.#cancelForgetting?.();
    this.#cancelForgetting = clock.after(FORGET_AFTER_MS, () => {
      [this.#transcript, this.#written] = [undefined, ""];
    });
    const deadline = clock.now() + LONG_POLL_MS;
    while (clock.now() < deadline) {
      if (after) await sleep(clock, FRAME_MS);
      const activity = this.#activity();
      this.#reading ??= this.#read(transcript).finally(() => {
        this.#reading = undefined;
      });
      await this.#reading;
      const update = updateSince(after, {
        session: transcript.name,
        entriesAfter: (id) => transcript.entriesAfter(id),
        draft: { thinking: "", text: transcript.draft },
        activity,
      });
      if (update) return update;
      await changed.waitUntil(() => this.#isStale || agent.isWorking(), deadline - clock.now());
    }
    return null;
  }

  /** The draft is taken first, so that it is never ahead of the messages before it. */
  async #read(transcript: Transcript): Promise<void> {
    const { activity, session } = this.#look();
    if (this.#isStale) {
      this.#isStale = false;
      transcript.follow(session.session_id, await this.#parts.agent.messages(MESSAGES_FOLLOWED));
    }
    transcript.write(activity.work?.text ?? "");
  }

  #activity(): Activity {
    const { agent, reporter } = this.#parts;
    const kind = agent.question()?.kind;
    const title = reporter.activity.dialog?.summary;
    const dialog = kind && { kind, title, opened_at: reporter.record.status_since };
    return { working: agent.isWorking(), queued: this.#prompts.previews(), dialog, tools: [] };
  }
}
