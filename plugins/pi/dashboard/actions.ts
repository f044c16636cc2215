// Starting, renaming and closing a Pi from /dashboard, and the lines that are asked for first.

import { Input, matchesKey } from "@earendil-works/pi-tui";
import type { Core } from "../core.ts";
import { isKind, messageOf } from "../../runtime/errors.ts";
import type { Close, Instance } from "../../runtime/protocol.d.ts";
import { count } from "../text.ts";
import type { Prompt } from "../ui/picker/panel.ts";
import type { PickerControls } from "../ui/picker/picker.ts";
import { typeInto } from "../ui/typing.ts";
import { END_KEY } from "./answer.ts";
import { startPi, type NewPi } from "./start.ts";

/** A Pi has this long to exit, and git to remove its worktree. */
const CLOSE_POLICY = { timeoutMs: 5 * 60_000 };

/** A line that is being typed. Each ends with Enter, so that no single stray key closes a Pi. */
export interface Entry extends Prompt {
  /** It takes the place of the preview. */
  warning?: string[];
  /** Esc gives nothing. */
  end(text: string | undefined): void;
}

export class Actions {
  readonly #core: Core;
  readonly #picker: PickerControls;
  #entry?: Entry;
  /** A start that failed, so that its prompt need not be typed again. */
  #unstarted?: NewPi;

  constructor(core: Core, picker: PickerControls) {
    this.#core = core;
    this.#picker = picker;
  }

  get entry(): Entry | undefined {
    return this.#entry;
  }

  /** Returns false for a key that is none of these. */
  handleInput(data: string, row: Instance | undefined): boolean {
    if (this.#entry) this.#type(this.#entry, data);
    else if (matchesKey(data, "ctrl+a")) this.#run(this.#start(row));
    else if (row && matchesKey(data, "ctrl+e")) this.#run(this.#rename(row));
    else if (row && matchesKey(data, "ctrl+q")) this.#run(this.#close(row));
    else return false;
    return true;
  }

  #type(entry: Entry, data: string): void {
    const isEnter = matchesKey(data, "enter");
    if (isEnter || matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) {
      this.#entry = undefined;
      entry.end(isEnter ? entry.input.getValue().trim() : undefined);
    } else {
      const refusal = typeInto(entry.input, data);
      if (refusal) this.#picker.showFailure(refusal);
    }
  }

  #run(action: Promise<void>): void {
    action.catch((error: unknown) => this.#picker.showFailure(messageOf(error)));
  }

  #ask(
    label: string,
    placeholder: string,
    { text = "", warning }: { text?: string; warning?: string[] } = {},
  ): Promise<string | undefined> {
    // A close that has a further question must not take over what is being typed for another Pi.
    if (this.#entry) throw new Error("Not closed, because that needs a further yes.");
    const input = new Input();
    input.setValue(text);
    input.handleInput(END_KEY);
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    this.#entry = { label: `${label} › `, placeholder, input, warning, end: resolve };
    this.#picker.redraw();
    return promise;
  }

  async #start(row: Instance | undefined): Promise<void> {
    const { host, cwd, repo } = row ?? {};
    const hint = `a first prompt for a Pi in ${host ? `${host}:` : ""}${repo ?? cwd ?? process.cwd()}`;
    const prompt = await this.#ask("new Pi", hint, { text: this.#unstarted?.prompt });
    if (prompt === undefined) return;
    const which = repo ? "off the default branch" : "of its own";
    const branch = await this.#ask("branch", `for a worktree ${which}; leave it empty for none`);
    if (branch === undefined) return;
    const wanted = { host, beside: cwd, prompt, branch };
    this.#unstarted = undefined;
    this.#picker.showNotice("Starting…");
    try {
      const notes = await startPi(this.#core, wanted);
      this.#picker.showNotice(`${["Started", ...notes].join("; ")}.`);
    } catch (error) {
      this.#unstarted = wanted;
      throw error;
    }
  }

  async #rename(row: Instance): Promise<void> {
    const name = await this.#ask("rename", "its new name", { text: row.name ?? "" });
    if (name) await this.#core.daemon.request("instances.rename", { target: row.id, name });
  }

  async #close(row: Instance): Promise<void> {
    const label = `close ${row.name ?? row.repo ?? row.project ?? "it"}`;
    const agrees = async (...warning: string[]) =>
      isYes(await this.#ask(label, "y goes ahead", { warning }));
    const send = (request: Close) =>
      this.#core.daemon.request("instances.close", request, CLOSE_POLICY);

    const choice = await this.#ask(label, "y closes it; w removes its worktree too");
    const worktree = choice?.toLowerCase() === "w";
    if (!worktree && !isYes(choice)) return;
    const request: Close = { targets: [row.id], worktree };
    const plans = await send({ ...request, dry_run: true }).catch(async (error: unknown) => {
      if (!isKind(error, "busy")) throw error;
      request.force = true;
      const forced = await send({ ...request, dry_run: true });
      const texts = forced.flatMap(({ dropped = [] }) => dropped.map(({ text }) => `> ${text}`));
      const question =
        texts.length > 0
          ? "It has this unsent text. Drop that, interrupt any work, and close it?"
          : "It is working, or has a question. Interrupt it, and close it?";
      return (await agrees(...texts, question)) ? forced : undefined;
    });
    if (!plans) return;
    const ignored = plans.flatMap((plan) => plan.ignored);
    const question = `Delete these ${ignored.length} with the worktree? They are ignored by git.`;
    if (ignored.length > 0 && !(await agrees(...ignored, question))) return;

    this.#picker.showNotice("Closing…");
    const [outcome] = await send({ ...request, delete_ignored: ignored });
    if (outcome?.error) throw new Error(outcome.error.message);
    const dropped = outcome?.dropped?.length ?? 0;
    const loss = dropped > 0 ? ` Dropped ${count(dropped, "unsent text")}.` : "";
    this.#picker.showNotice((worktree ? "Closed, and its worktree removed." : "Closed.") + loss);
  }
}

function isYes(typed: string | undefined): boolean {
  return /^y(es)?$/i.test(typed ?? "");
}
