import type { Component } from "@earendil-works/pi-tui";
import type { WaitingCalls } from "../private/running-calls.ts";

/**
 * `screen` is one of Pi's own, such as the model picker. `unknown` is an extension's dialog that
 * we know of only by Pi's event.
 */
export type DialogKind =
  "confirm" | "select" | "input" | "editor" | "custom" | "trust" | "screen" | "unknown";

/** Something that waits for a person's answer. */
export interface PiDialog extends WaitingCalls {
  readonly id: string;
  readonly openedAt: number;
  readonly kind: DialogKind;
  /** Empty for a dialog that draws itself. */
  readonly title: string;
  readonly message?: string;
  readonly options: string[];
  readonly prefill?: string;
  /** For a custom dialog: who sent each batch of keys that it has taken. The pane has no name. */
  readonly keySenders: (string | undefined)[];
  /** What the dialog draws with, in a terminal Pi. */
  component?: Component;
  /** Whether the dialog holds Pi up even while something else has the keyboard. A sidebar does not. */
  waitsWithoutKeyboard: () => boolean;
  /** Closes the dialog with a reply, or cancels it. Absent if it cannot be answered from outside. */
  resolve?: (reply: string | undefined) => void;
}

export type DialogDetails = Pick<PiDialog, "kind"> &
  Partial<Omit<PiDialog, "id" | "openedAt" | "keySenders" | keyof WaitingCalls>>;
