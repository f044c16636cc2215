// The record on disk. Writes are synchronous, which keeps them in order and lets them run in an
// exit hook.

import { mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../runtime/error-log.ts";
import { succeeds } from "../runtime/errors.ts";
import type { RecordFile } from "../runtime/host.ts";

export class SyncRecordFile implements RecordFile {
  readonly #path: string;
  readonly #temporary: string;
  readonly #createdAt = new Date();
  #text = "";
  #isSaved = false;

  constructor(path: string, temporary: string) {
    this.#path = path;
    this.#temporary = temporary;
  }

  write(text: string): boolean {
    const isCurrent = this.#isSaved && text === this.#text;
    this.#text = text;
    if (!isCurrent) this.#save();
    return this.#isSaved;
  }

  touch(): boolean {
    const now = new Date();
    const isTouched = this.#isSaved && succeeds(() => utimesSync(this.#path, now, now));
    if (!isTouched) this.#save();
    return !isTouched;
  }

  remove(): void {
    attempt("record", () => rmSync(this.#path));
  }

  #save(): void {
    const replace = () => {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      writeFileSync(this.#temporary, this.#text, { mode: 0o600 });
      renameSync(this.#temporary, this.#path);
      return true;
    };
    this.#isSaved = attempt("record", replace) ?? false;
    if (this.#isSaved) return;
    succeeds(() => rmSync(this.#temporary));
    // The file now has an old status. An old heartbeat, which needs no room, makes that `unknown`.
    succeeds(() => utimesSync(this.#path, this.#createdAt, this.#createdAt));
  }
}
