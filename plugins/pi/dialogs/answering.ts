// Answers this Pi's dialog for someone who is not in its pane. The runtime has just checked that the
// question is open and that the reply fits it.

import { setImmediate as nextTurn } from "node:timers/promises";
import { attempt } from "../../runtime/error-log.ts";
import { RpcError } from "../../runtime/errors.ts";
import type { LinkPress, Question } from "../../runtime/protocol.d.ts";
import { sanitize } from "../text.ts";
import type { PiDialog } from "./dialog.ts";
import { sequenceFor } from "./keys.ts";
import { optionsOf, toQuestion } from "./question.ts";
import type { DialogTracker } from "./tracker.ts";

/** A key that comes this soon after an answer was meant for the dialog that it closed. */
const LATE_KEY_MS = 400;
/** Someone who pressed a key this recently may be in the middle of an answer. */
const TYPING_MS = 1500;
const MAX_NOTICE_LENGTH = 80;

export async function answer(
  tracker: DialogTracker,
  question: string,
  reply: string | undefined,
): Promise<void> {
  const dialog = openDialog(tracker, question);
  if (dialog.kind === "custom") {
    const after = await press(tracker, { question, keys: ["escape"] });
    if (after) throw new RpcError("refused", "that dialog took Esc, and is still open");
    return;
  }
  // A question shows an option with its hidden characters spelt out. The dialog gets it as it gave it.
  const option = reply === undefined ? reply : dialog.options[optionsOf(dialog).indexOf(reply)];
  dialog.resolve?.(option ?? reply);
  tracker.remove(dialog);
  const shown = reply?.slice(0, MAX_NOTICE_LENGTH);
  tellPane(tracker, dialog, shown === undefined ? "Cancelled" : `Answered "${shown}"`);
}

export async function press(
  tracker: DialogTracker,
  request: Omit<LinkPress, "expires_at">,
): Promise<Question | null> {
  const sender = request.sender ?? undefined;
  const dialog = openDialog(tracker, request.question, sender);
  const isOpen = () => tracker.current === dialog;
  const sequences = request.keys.map(sequenceFor);
  dialog.keySenders.push(sender);
  for (const sequence of sequences) {
    if (isOpen()) dialog.component?.handleInput?.(sequence);
  }
  tracker.tui?.requestRender();
  // A dialog may close itself a moment later.
  await nextTurn();
  if (isOpen()) return toQuestion(dialog, request.width);
  tellPane(tracker, dialog, "Answered");
  return null;
}

function openDialog(tracker: DialogTracker, questionId: string, sender?: string): PiDialog {
  const [, keysSeen = "0"] = questionId.split(".");
  const dialog = tracker.current;
  // A key may have turned a custom dialog to another page, or moved its choice.
  const isOwn = (other: string | undefined) => other && other === sender;
  if (dialog?.keySenders.slice(Number(keysSeen)).every(isOwn)) return dialog;
  const message = "that dialog has taken other keys since you read it, so none was pressed";
  throw new RpcError("not_found", message);
}

/** Tells whoever is at this Pi, and keeps their late keys from the next dialog and from the prompt. */
function tellPane(tracker: DialogTracker, answered: PiDialog, outcome: string): void {
  const notify = (text: string) =>
    attempt("notice", () => tracker.ui?.notify(sanitize(text), "info"));
  notify(`${outcome} from pictl.`);

  const { lastKeyAt } = tracker;
  const wasTyping =
    lastKeyAt > performance.now() - Math.min(TYPING_MS, Date.now() - answered.openedAt);
  const stopListening = tracker.tui?.addInputListener(() => {
    if (!wasTyping && !tracker.current) return undefined;
    if (wasTyping) timer.refresh();
    notify(`${outcome} from pictl, so your last keys were ignored.`);
    return { consume: true };
  });
  const timer = setTimeout(() => stopListening?.(), LATE_KEY_MS).unref();
}
