// The record on disk. The agent waits for no call, and none fails: a full disk must not trouble it.

import { takingTurns } from "../events/turns.ts";
import type { Files } from "../host.ts";

export interface RecordPaths {
  live: string;
  /** The text is written here first, and renamed. */
  temporary: string;
  /** Where the record of an agent that has ended waits for the history. */
  ended: string;
}

/** Calls take effect in order, and one at a time. */
export class RecordFile {
  readonly #files: Files;
  readonly #paths: RecordPaths;
  readonly #inTurn = takingTurns("record");
  readonly #createdAt = new Date();
  #text = "";
  /** What the file is known to hold. */
  #savedText?: string;

  constructor(files: Files, paths: RecordPaths) {
    this.#files = files;
    this.#paths = paths;
  }

  /** Gives whether the file now has the text. Of several writes that wait, only the latest reaches the disk. */
  async write(text: string): Promise<boolean> {
    this.#text = text;
    await this.#inTurn(() => (this.#savedText === this.#text ? undefined : this.#save()));
    return this.#savedText !== undefined;
  }

  /** The heartbeat. It also repairs a failed write or a deleted file, and then gives true. */
  async touch(): Promise<boolean> {
    const touchOrSave = async () => {
      // A newer text needs no repair, since its own write is waiting.
      if (this.#savedText !== undefined && (await this.#setTime(new Date()))) return false;
      await this.#save();
      return true;
    };
    return (await this.#inTurn(touchOrSave)) ?? false;
  }

  async remove({ hasEnded }: { hasEnded: boolean }): Promise<void> {
    const { live, ended } = this.#paths;
    const remove = () => this.#files.remove(live);
    await this.#inTurn(hasEnded ? () => this.#files.rename(live, ended).catch(remove) : remove);
  }

  async #save(): Promise<void> {
    const { live, temporary } = this.#paths;
    const text = this.#text;
    try {
      await this.#files.write(temporary, text);
      await this.#files.rename(temporary, live);
      this.#savedText = text;
    } catch (error) {
      this.#savedText = undefined;
      // The file now has an old status. An old heartbeat, which needs no room, makes that `unknown`.
      await this.#setTime(this.#createdAt);
      await this.#files.remove(temporary).catch(() => undefined);
      throw error;
    }
  }

  #setTime(time: Date): Promise<boolean> {
    return this.#files.touch(this.#paths.live, time).then(
      () => true,
      () => false,
    );
  }
}
