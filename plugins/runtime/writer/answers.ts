// Turns a person's replies into what an agent takes. A question of several parts is asked one part at a
// time, and the agent hears nothing of it before the last, so an answer in its pane can still win.

import type { Awaitable } from "../host.ts";
import type { Activity } from "../status/activity.ts";
import { ALWAYS, answerIn, choiceDialog, YES, type Dialog } from "../status/dialogs.ts";
import type { Controls, Decision } from "./adapter.ts";

export class Answers {
  readonly #controls: Pick<Controls, "permit" | "choose">;
  /** The dialog as the adapter has it. */
  #open?: Dialog;
  /** The answers so far to the parts of the dialog `id`. */
  #given = { id: "", answers: [] as string[][] };

  constructor(controls: Pick<Controls, "permit" | "choose">) {
    this.#controls = controls;
  }

  /** Returns the activity with the part that is to be answered next. */
  follow(activity: Activity): Activity {
    this.#open = activity.dialog;
    const { id, answers } = this.#given;
    const { question, choices } = activity.dialog ?? {};
    if (!choices || question?.id !== id) return activity;
    return { ...activity, dialog: choiceDialog(id, choices, answers) };
  }

  /** `reply` fits the part that is open. `showNextPart` is called if the agent is not to hear of it yet. */
  take(reply: string | undefined, showNextPart: () => void): Awaitable<void> {
    if (!this.#open) return;
    const { question, choices } = this.#open;
    const { id } = question;
    if (!choices) return this.#controls.permit(id, decisionIn(reply));
    const earlier = this.#given.id === id ? this.#given.answers : [];
    const choice = choices[earlier.length];
    if (reply === undefined || !choice) return this.#controls.choose(id, undefined);
    const answers = [...earlier, answerIn(reply, choice)];
    if (answers.length === choices.length) return this.#controls.choose(id, answers);
    this.#given = { id, answers };
    showNextPart();
  }
}

function decisionIn(reply: string | undefined): Decision {
  if (reply === ALWAYS) return "always";
  return reply === YES ? "once" : "deny";
}
