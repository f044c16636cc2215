// Answering the selected row's question, and keeping keys from a question that they were not meant for.

import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { PickerControls } from "../ui/picker/picker.ts";
import type { Desk } from "../ui/text-box.ts";
import { Answer, type Response } from "./answer.ts";
import { KeyGuard } from "./guard.ts";
import { isKey } from "./keymap.ts";
import type { RowPreview } from "./preview.ts";
import type { ServedList } from "./served-list.ts";

const KEYS_IGNORED =
  "those keys were ignored, as the question had just changed; look, and type them again";

interface Surroundings {
  daemon: Daemon;
  list: ServedList;
  picker: PickerControls;
  preview: RowPreview;
  desk: Desk;
}

export class Questions {
  readonly guard = new KeyGuard(() => this.#around.list.page?.timing);
  answer?: Answer;
  readonly #around: Surroundings;
  /** An answer is wanted, and the question has yet to be read. */
  #awaitsQuestion = false;
  /** The text of an answer that was left, for when its question is taken up again. */
  #left?: Answer;
  /** The id of the part that follows the one just answered. It is taken up as soon as it is shown. */
  #nextPart?: string | null;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  get isAnswering(): boolean {
    return this.answer !== undefined || this.#awaitsQuestion;
  }

  get hints(): string[] {
    if (!this.answer) return ["esc back"];
    if (this.answer.question.kind === "custom") return ["esc back", "^X^X send Esc", "⇧↑↓ scroll"];
    return ["enter answer", "esc back", "^X^X cancel it", "⇧↑↓ scroll"];
  }

  /** True for a key that is part of an answer, or that the guard drops. Moving says that a change has been seen. */
  takesKey(data: string, moves: boolean): boolean {
    const leaves = isKey(data, "escape", "ctrl+c");
    const isDropped = (this.isAnswering || !moves) && this.guard.swallowsKey();
    if (isDropped || (this.#awaitsQuestion && !leaves)) {
      this.#around.picker.showFailure(KEYS_IGNORED);
      return true;
    }
    if (leaves || !this.isAnswering) this.#nextPart = undefined;
    if (!this.isAnswering) return false;
    if (leaves) this.#stop();
    else if (this.answer) this.#respond(this.answer, this.answer.handleInput(data));
    return true;
  }

  /** Starts on the question that the preview shows, or waits for it to be shown. */
  begin(): void {
    const { picker, preview, desk } = this.#around;
    const { question, content, failure } = preview;
    this.#awaitsQuestion = !content && !failure;
    if (this.#awaitsQuestion) return;
    if (!question || question.kind === "in_pane") picker.choose();
    else if (this.#left?.question.id === question.id) this.answer = this.#left;
    else this.answer = new Answer(question, desk, (reason) => picker.showFailure(reason));
  }

  onChanged(): void {
    this.guard.raise(this.isAnswering);
    this.#stop();
  }

  onPreview(hasQuestionChanged: boolean): void {
    if (hasQuestionChanged) this.onChanged();
    const isNextPart = this.#nextPart && this.#nextPart === this.#around.preview.question?.id;
    if (!this.#awaitsQuestion && (!isNextPart || this.answer)) return;
    this.begin();
    this.guard.raise(true);
  }

  /** Text is kept, and a choice is not, so that no later Enter gives it. */
  #stop(): void {
    if (this.answer?.hasOwnText) {
      this.#left = this.answer;
      this.#around.desk.earlier.push(this.answer.box.text);
    }
    this.answer = undefined;
    this.#awaitsQuestion = false;
  }

  #respond({ question, sender }: Answer, response: Response | undefined): void {
    const { daemon, picker, preview } = this.#around;
    const target = preview.row?.id;
    if (!response || !target) return;
    const isRefusal = "keys" in response ? response.keys[0] === "escape" : response.reply === null;
    if (!preview.hasShownEnd && !isRefusal) {
      preview.scroll(Math.max(1, preview.height - 2));
      picker.showFailure("there is more to read first; then press that key again");
      return;
    }
    const request = { target, question: question.id };
    const stillOpen =
      "keys" in response
        ? daemon.request("instances.press", { ...request, ...response, sender })
        : daemon.request("instances.answer", { ...request, ...response }).then(() => null);
    if ("reply" in response) this.#stop();
    const nextPart = isRefusal ? undefined : question.next_part;
    this.#nextPart = nextPart;
    if (nextPart) this.guard.raise(true);
    stillOpen
      .then((open) => (open || nextPart || !this.#goOnFrom(target) ? preview.load() : undefined))
      .catch((error: unknown) => {
        this.onChanged();
        picker.showFailure(messageOf(error));
      });
  }

  /** Selects the next question, unless the user has gone somewhere already. Returns whether it did. */
  #goOnFrom(answered: string): boolean {
    const { list, picker } = this.#around;
    const next = list.nextRow(
      ({ id, live }) => id !== answered && Boolean(live?.needs_you && live.question_key),
    );
    const wasInDialog = this.answer?.question.kind === "custom";
    if (next === undefined || list.selected !== answered || (this.isAnswering && !wasInDialog)) {
      return false;
    }
    this.#stop();
    picker.select(next);
    this.guard.raise(wasInDialog);
    picker.showNotice("answered; here is the next question");
    return true;
  }
}
