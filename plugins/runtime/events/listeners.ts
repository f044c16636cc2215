import { logUnlessExpected } from "../error-log.ts";

/** Callbacks whose failures stay contained: an uncaught error or rejection would crash Pi. */
export class Listeners<Args extends unknown[]> {
  readonly #listeners = new Set<(...args: Args) => unknown>();

  /** Returns a function that removes the listener. */
  add(listener: (...args: Args) => unknown): () => void {
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
    };
  }

  clear(): void {
    this.#listeners.clear();
  }

  emit(...args: Args): void {
    for (const listener of [...this.#listeners]) {
      // The promise catches a throw and a rejection alike.
      new Promise((resolve) => resolve(listener(...args))).catch((error: unknown) =>
        logUnlessExpected("listener", error),
      );
    }
  }
}
