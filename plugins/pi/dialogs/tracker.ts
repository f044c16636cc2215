// Knows which dialog, if any, this Pi is waiting on.
//
// Pi's events cannot say: they merge dialogs that overlap, count a sidebar as one, and leave out
// Pi's own screens. So the open dialogs are noted here, and the keyboard decides among them.

import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { Listeners } from "../../runtime/events/listeners.ts";
import { isLoader, waitsForAnswer, type TuiWithFocus } from "../private/components.ts";
import { RunningCalls, type WaitingCalls } from "../private/running-calls.ts";
import type { DialogDetails, PiDialog } from "./dialog.ts";

const ID_LENGTH = 8;
const NO_CALLS: WaitingCalls = { calls: () => [], subject: () => undefined };

export class DialogTracker {
  /** Pi's screen, if it has a terminal and says what has the keyboard. */
  tui?: TuiWithFocus;
  ui?: ExtensionUIContext;
  /** When a key was last pressed in the pane. */
  lastKeyAt = -Infinity;
  readonly calls = new RunningCalls();
  /** The open dialogs, oldest first. */
  #open: PiDialog[] = [];
  #screen?: PiDialog;
  #current?: PiDialog;
  readonly #changed = new Listeners<[dialog: PiDialog | undefined]>();

  /** The dialog that a person would answer now. */
  get current(): PiDialog | undefined {
    this.refresh();
    return this.#current;
  }

  get hasOpenDialogs(): boolean {
    return this.#open.length > 0;
  }

  get focused(): Component | undefined {
    return this.tui?.getFocusedComponent() ?? undefined;
  }

  onChange(listener: (dialog: PiDialog | undefined) => unknown): void {
    this.#changed.add(listener);
  }

  add(details: DialogDetails): PiDialog {
    const dialog = this.#create(details);
    this.#open.push(dialog);
    return dialog;
  }

  remove(dialog: PiDialog): void {
    this.#open = this.#open.filter((other) => other !== dialog);
    this.refresh();
  }

  /** A run that waits on a dialog does not end until that has closed. */
  cancel(): void {
    const { current } = this;
    if (current?.resolve) current.resolve(undefined);
    else current?.component?.handleInput?.("\x1b");
  }

  /** Call it whenever the keyboard may have moved. */
  refresh(): void {
    const before = this.#current;
    this.#current = this.#find();
    if (this.#current !== before) this.#changed.emit(this.#current);
  }

  #find(): PiDialog | undefined {
    const { focused } = this;
    const candidates = this.#open.filter(({ component }) => !component || !isLoader(component));
    const withKeyboard = focused && candidates.find(({ component }) => component === focused);
    return (
      withKeyboard ??
      candidates.findLast((dialog) => dialog.waitsWithoutKeyboard()) ??
      this.#screenOf(focused)
    );
  }

  #screenOf(focused: Component | undefined): PiDialog | undefined {
    if (!focused || !waitsForAnswer(focused)) {
      this.#screen = undefined;
    } else if (this.#screen?.component !== focused) {
      this.#screen = this.#create({ kind: "screen", component: focused });
    }
    return this.#screen;
  }

  #create(details: DialogDetails): PiDialog {
    return {
      waitsWithoutKeyboard: () => true,
      ...details,
      id: crypto.randomUUID().slice(0, ID_LENGTH),
      openedAt: Date.now(),
      keySenders: [],
      title: details.title ?? "",
      options: details.options ?? [],
      ...(details.kind === "screen" ? NO_CALLS : this.calls.forNewDialog()),
    };
  }
}
