// Reads and answers this Pi's dialog for someone who is not in its pane.
//
// Nothing is awaited between checking a question's id and answering it. So of several answers at
// once, from the socket or from the keyboard, exactly one finds the question open.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { RpcError, succeeds } from "../../runtime/errors.ts";
import type { Done, LinkDialog, LinkPress, LinkReply, Question } from "../../runtime/protocol.d.ts";
import { sanitize } from "../text.ts";
import type { Dialog } from "./dialog.ts";
import { sequenceFor } from "./keys.ts";
import { optionsOf, toQuestion } from "./question.ts";
import type { DialogTracker } from "./tracker.ts";

/** A key that comes this soon after an answer was meant for the dialog that it closed. */
const LATE_KEY_MS = 400;
/** Someone who pressed a key this recently may be in the middle of an answer. */
const TYPING_MS = 1500;
const MAX_NOTICE_LENGTH = 80;

/** What is needed of this Pi's own terminal or RPC host. */
interface Pane {
  ui(): ExtensionUIContext | undefined;
  lastKeyAt(): number;
}

export class Answering {
  readonly #tracker: DialogTracker;
  readonly #pane: Pane;

  constructor(tracker: DialogTracker, pane: Pane) {
    this.#tracker = tracker;
    this.#pane = pane;
  }

  read({ width }: LinkDialog): Question | null {
    const dialog = this.#tracker.current;
    return dialog ? toQuestion(dialog, width) : null;
  }

  async reply({ question, reply, expires_at }: LinkReply): Promise<Done> {
    const dialog = this.#openDialog(question, expires_at);
    if (dialog.kind === "custom") {
      if (reply != null) {
        throw new RpcError("invalid_params", "that dialog takes keys, not an answer");
      }
      const after = await this.press({ question, keys: ["escape"], expires_at });
      if (after) throw new RpcError("refused", "that dialog took Esc, and is still open");
      return {};
    }
    dialog.resolve?.(reply == null ? undefined : valueFor(dialog, reply));
    this.#tracker.remove(dialog);
    this.#tellPane(
      dialog,
      reply == null ? "Cancelled" : `Answered "${reply.slice(0, MAX_NOTICE_LENGTH)}"`,
    );
    return {};
  }

  async press({ question, keys, sender, width, expires_at }: LinkPress): Promise<Question | null> {
    const dialog = this.#openDialog(question, expires_at, sender ?? undefined);
    if (dialog.kind !== "custom") {
      throw new RpcError("invalid_params", "that dialog takes an answer, not keys");
    }
    const isOpen = () => this.#tracker.current === dialog;
    const sequences = keys.map(sequenceFor);
    dialog.keySenders.push(sender ?? undefined);
    for (const sequence of sequences) {
      if (isOpen()) dialog.component?.handleInput?.(sequence);
    }
    this.#tracker.tui?.requestRender();
    // A dialog may close itself a moment later.
    await nextTurn();
    if (isOpen()) return toQuestion(dialog, width);
    this.#tellPane(dialog, "Answered");
    return null;
  }

  #openDialog(questionId: string, expiresAt: number, sender?: string): Dialog {
    if (Date.now() > expiresAt) {
      throw new RpcError("timeout", "that Pi read the answer too late, and dropped it");
    }
    const [id, keysSeen = "0"] = questionId.split(".");
    const dialog = this.#tracker.current;
    if (!dialog || dialog.id !== id) {
      throw new RpcError("not_found", "that question is no longer open, so nothing was answered");
    }
    // A key may have turned a custom dialog to another page, or moved its choice.
    if (dialog.keySenders.slice(Number(keysSeen)).some((other) => !other || other !== sender)) {
      throw new RpcError(
        "not_found",
        "that dialog has taken other keys since you read it, so none was pressed",
      );
    }
    if (toQuestion(dialog, undefined).kind === "in_pane") {
      throw new RpcError(
        "refused",
        "that question cannot be answered from here; answer in its pane",
      );
    }
    return dialog;
  }

  /** Tells whoever is at this Pi, and keeps their late keys from the next dialog and from the prompt. */
  #tellPane(answered: Dialog, outcome: string): void {
    // The answer may have ended the session.
    const notify = (text: string) =>
      succeeds(() => this.#pane.ui()?.notify(sanitize(text), "info"));
    notify(`${outcome} from pictl.`);

    const lastKeyAt = this.#pane.lastKeyAt();
    const wasTyping =
      lastKeyAt > performance.now() - Math.min(TYPING_MS, Date.now() - answered.openedAt);
    const stopListening = this.#tracker.tui?.addInputListener(() => {
      if (!wasTyping && !this.#tracker.current) return undefined;
      if (wasTyping) timer.refresh();
      notify(`${outcome} from pictl, so your last keys were ignored.`);
      return { consume: true };
    });
    const timer = setTimeout(() => stopListening?.(), LATE_KEY_MS).unref();
  }
}

/** A question shows an option with its hidden characters spelt out. The dialog gets it as it gave it. */
function valueFor(dialog: Dialog, reply: string): string {
  if (dialog.kind === "input" || dialog.kind === "editor") return reply;
  const shown = optionsOf(dialog);
  const value = dialog.options[shown.indexOf(reply)];
  if (value === undefined) {
    throw new RpcError("invalid_params", `answer one of: ${shown.join(", ")}`);
  }
  return value;
}
