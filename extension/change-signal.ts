/** Lets any number of callers wait for the next time that something happens. */
export class Bell {
  readonly #waiting = new Set<() => void>();

  ring(): void {
    for (const wake of [...this.#waiting]) wake();
  }

  /** Resolves at the next ring, or after `ms`. Never keeps Node alive. */
  next(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms).unref();
      this.#waiting.add(wake);
    });
  }

  /** Waits, for `ms` at most, until `isMet` holds. It is asked at each ring, and every `everyMs`. */
  async until(isMet: () => boolean, ms: number, everyMs = ms): Promise<void> {
    const deadline = performance.now() + ms;
    for (let left = ms; left > 0 && !isMet(); left = deadline - performance.now()) {
      await this.next(Math.min(left, everyMs));
    }
  }
}
