// Decides when the changes are counted: one count at a time, and rarely where counting fails.

import { setTimeout as delay } from "node:timers/promises";
import type { Core } from "../core.ts";
import type { DiffBase } from "../protocol.d.ts";
import { runGit } from "../subprocess.ts";
import { countChanges, findBase, headOf } from "./git-diff.ts";

/** Counting takes a fifth of the time at most, however many tools end. */
const PAUSE_FACTOR = 4;
/** A count that failed after this long has met a huge repository. */
const SLOW_FAILURE_MS = 2000;
const PAUSE_AFTER_SLOW_FAILURE_MS = 10 * 60_000;

export class ChangeCounter {
  readonly #core: Core;
  readonly #cwd: string;
  readonly #isStopped: () => boolean;
  #isOutdated = false;
  #isCounting = false;

  constructor(core: Core, cwd: string, isStopped: () => boolean) {
    this.#core = core;
    this.#cwd = cwd;
    this.#isStopped = isStopped;
  }

  async recount(): Promise<void> {
    this.#isOutdated = true;
    if (this.#isCounting) return;
    this.#isCounting = true;
    while (this.#isOutdated && !this.#isStopped()) {
      this.#isOutdated = false;
      const startedAt = performance.now();
      const changes = await this.base()
        .then((base) => countChanges(runGit, base))
        .catch(() => undefined);
      if (!this.#isStopped()) this.#core.reporter.update({ changes });

      const tookMs = performance.now() - startedAt;
      const hasGivenUp = !changes && tookMs > SLOW_FAILURE_MS;
      await delay(hasGivenUp ? PAUSE_AFTER_SLOW_FAILURE_MS : tookMs * PAUSE_FACTOR, undefined, {
        ref: false,
      });
    }
    this.#isCounting = false;
  }

  /** What the changes are counted against, and so what `pictl diff` compares with. */
  async base(): Promise<DiffBase> {
    const startingHeads = this.#core.keep("changes", () => new Map<string, string>());
    const startingHead = startingHeads.get(this.#cwd) ?? (await headOf(runGit, this.#cwd));
    startingHeads.set(this.#cwd, startingHead);
    return findBase(runGit, this.#cwd, startingHead, this.#core.reporter.record.launch?.base);
  }
}
