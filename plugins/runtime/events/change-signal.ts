import type { Clock } from "../host.ts";

/** Lets any number of callers wait for a change of something. It never keeps the agent alive. */
export class ChangeSignal {
  readonly #clock: Clock;
  readonly #waiting = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  emit(): void {
    for (const wake of this.#waiting) wake();
  }

  /** Resolves to whether `isMet` came to hold in time. It is asked after each `emit` and each poll. */
  async waitUntil(isMet: () => boolean, timeoutMs: number, pollMs = timeoutMs): Promise<boolean> {
    const deadline = this.#clock.now() + timeoutMs;
    while (!isMet()) {
      const leftMs = deadline - this.#clock.now();
      if (leftMs <= 0) return false;
      await new Promise<void>((resolve) => {
        const wake = () => {
          this.#waiting.delete(wake);
          cancelTimer();
          resolve();
        };
        const cancelTimer = this.#clock.after(Math.min(leftMs, pollMs), wake);
        this.#waiting.add(wake);
      });
    }
    return true;
  }
}
