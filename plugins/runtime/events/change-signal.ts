import type { Clock } from "../host.ts";

/** Lets any number of callers wait for a change of something. It never keeps the agent alive. */
export class ChangeSignal {
  readonly #clock: Clock;
  readonly #checks = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  emit(): void {
    for (const check of [...this.#checks]) check();
  }

  /** Resolves to whether `isMet` came to hold in time. It is asked at each `emit` and each poll. */
  waitUntil(isMet: () => boolean, timeoutMs: number, pollMs = timeoutMs): Promise<boolean> {
    const deadline = this.#clock.now() + timeoutMs;
    let cancelTimer: (() => void) | undefined;
    return new Promise((resolve, reject: (error: Error) => void) => {
      const check = () => {
        if (!this.#checks.delete(check)) return;
        cancelTimer?.();
        const leftMs = deadline - this.#clock.now();
        try {
          const hasHeld = isMet();
          if (hasHeld || leftMs <= 0) {
            resolve(hasHeld);
          } else {
            this.#checks.add(check);
            cancelTimer = this.#clock.after(Math.min(leftMs, pollMs), check);
          }
        } catch (error) {
          reject(error as Error);
        }
      };
      this.#checks.add(check);
      check();
    });
  }
}
