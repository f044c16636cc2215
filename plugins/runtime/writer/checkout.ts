// Keeps the record's `project`, `repo`, `branch` and `changes` up to date.

import { swallow } from "../error-log.ts";
import { PICTL } from "../install.ts";
import { ChangeCounter } from "../status/change-counter.ts";
import type { Reporter } from "../status/reporter.ts";
import type { WriterHost } from "./adapter.ts";

export class Checkout {
  readonly counter: ChangeCounter;
  readonly #host: WriterHost;
  /** The file that names the branch, and what it held when it was last read. */
  #head: { path?: string | null; text?: string } = {};
  #isCheckingHead = false;

  constructor(host: WriterHost, reporter: Reporter, restoredFrom?: string) {
    this.#host = host;
    this.counter = new ChangeCounter({
      host,
      pictl: PICTL,
      reporter,
      restoredFrom,
      report: ({ head_file, ...details }) => {
        if (head_file !== undefined && head_file !== this.#head.path) {
          this.#head = { path: head_file };
        }
        reporter.update(details);
      },
    });
  }

  /** No agent has an event for a branch that is switched in another terminal. */
  async refreshIfSwitched(): Promise<void> {
    const head = this.#head;
    // Reads of a folder that hangs must not pile up, for they would use up the agent's threads.
    if (!head.path || this.#isCheckingHead) return;
    this.#isCheckingHead = true;
    const text = await this.#host.readFile(head.path).catch(swallow("branch"));
    this.#isCheckingHead = false;
    if (text !== head.text) this.counter.afterMove();
    head.text = text;
  }
}
