/** Lets any number of callers wait for the next change of something. It never keeps Node alive. */
export class ChangeSignal {
  readonly #waiting = new Set<() => void>();

  /** Wakes all who wait. */
  emit(): void {
    for (const wake of [...this.#waiting]) wake();
  }

  /** Resolves at the next `emit`, or at the timeout. */
  next(timeoutMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, timeoutMs).unref();
      this.#waiting.add(wake);
    });
  }

  /** Resolves when `isMet` holds, or at the timeout. It is checked at each `emit` and each poll. */
  async waitUntil(
    isMet: () => boolean,
    timeoutMs: number,
    pollIntervalMs = timeoutMs,
  ): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    let remainingMs = timeoutMs;
    while (remainingMs > 0 && !isMet()) {
      await this.next(Math.min(remainingMs, pollIntervalMs));
      remainingMs = deadline - performance.now();
    }
  }
}
