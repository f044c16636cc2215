import type { Host } from "./host.ts";

/** Lets a request wait for its effect. */
export class ChangeSignal {
  readonly #host: Host;
  readonly #waiters = new Set<() => void>();

  constructor(host: Host) {
    this.#host = host;
  }

  emit(): void {
    for (const check of this.#waiters) check();
  }

  /** Resolves to whether `condition` came to hold in time. */
  waitUntil(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const finish = (hasHeld: boolean) => {
        cancelTimer();
        this.#waiters.delete(check);
        resolve(hasHeld);
      };
      const check = () => {
        if (condition()) finish(true);
      };
      const cancelTimer = this.#host.after(timeoutMs, () => finish(false));
      this.#waiters.add(check);
    });
  }
}
