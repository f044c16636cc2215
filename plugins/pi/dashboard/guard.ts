// Keeps a key that was meant for one question from acting on another.

import type { Timing } from "../../runtime/protocol.d.ts";

export class KeyGuard {
  readonly #timing: () => Timing | undefined;
  #until = 0;
  /** An answer was being typed, and the rest of it must not go to the filter either. */
  #ignoresTyping = false;

  constructor(timing: () => Timing | undefined) {
    this.#timing = timing;
  }

  get isUp(): boolean {
    return performance.now() < this.#until;
  }

  raise(isTyping: boolean): void {
    this.#ignoresTyping = isTyping || (this.isUp && this.#ignoresTyping);
    this.#until = performance.now() + (this.#timing()?.ignore_keys_ms ?? 0);
  }

  lower(): void {
    this.#until = 0;
  }

  /** Ignores all keys from here on, because they are the answer that a refused key was to begin. */
  ignoreTyping(): void {
    this.#ignoresTyping = true;
  }

  /** Whether any key that comes now is ignored. Typing on keeps that so. */
  swallowsKey(): boolean {
    if (!this.isUp || !this.#ignoresTyping) return false;
    this.#until = Math.max(this.#until, performance.now() + (this.#timing()?.typing_pause_ms ?? 0));
    return true;
  }
}
