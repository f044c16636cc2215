// Keeps a pictl home that hangs from freezing Pi.
//
// The record is written without waiting, one call at a time, so a hang costs one of Node's four file
// threads. Everything else that Pi does in the home comes only just after such a call has returned.

import { outsideError } from "../../runtime/errors.ts";
import { takingTurns } from "../../runtime/events/turns.ts";

const DEADLINE_MS = 3000;
const EXIT_POLL_MS = 100;

export class HomeGuard {
  /** A call has missed its deadline, and has still not returned. */
  hangs = false;
  readonly #touchRecord: () => Promise<void>;
  /** It outlives each load, as work that was given up on does. */
  readonly #inTurn = takingTurns("home");

  constructor(touchRecord: () => Promise<void>) {
    this.#touchRecord = touchRecord;
  }

  /**
   * Resolves once the home has answered, and `work` has then been done, after all earlier work. If that
   * takes too long, or the home is known to hang, it rejects, and the work is still done later.
   */
  whenItAnswers<T>(work?: () => T | Promise<T>): Promise<T | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<T | undefined>();
    let hasAnswered = false;
    const giveUp = () => {
      this.hangs ||= !hasAnswered;
      reject(outsideError("no_answer", "pictl's home does not answer"));
    };
    const deadline = setTimeout(giveUp, DEADLINE_MS).unref();
    if (this.hangs) giveUp();
    const working = this.#touchRecord().then(() => {
      hasAnswered = true;
      this.hangs = false;
      return work && this.#inTurn(work);
    });
    working.then(resolve, reject);
    return promise.finally(() => clearTimeout(deadline));
  }

  /** Node waits for its file calls before it exits. Only a new program in its place ends one that hangs. */
  exitDespiteHang(hasPiEnded: () => boolean): void {
    process.on("exit", (code) => {
      if (this.hangs) process.execve?.("/bin/sh", ["sh", "-c", `exit ${code}`], {});
    });
    // A `-p` run would end only once nothing is left to wait for.
    setInterval(() => this.hangs && hasPiEnded() && process.exit(), EXIT_POLL_MS).unref();
  }
}
