// The record on disk. Operations run one at a time, in order, and none fails: a full or read-only
// disk must not trouble the agent.

import type { Host, LiveRecord } from "./host.ts";

export class RecordFile {
  readonly #host: Host;
  readonly #path: string;
  readonly #temporary: string;
  #text = "";
  /** What the file is known to hold. */
  #savedText?: string;
  #lastOperation: Promise<unknown> = Promise.resolve();

  constructor(host: Host, folder: string, { pid, id }: Pick<LiveRecord, "pid" | "id">) {
    this.#host = host;
    this.#path = `${folder}/${pid}-${id}.json`;
    this.#temporary = `${folder}/.${pid}-${id}.tmp`;
  }

  /** Of several writes that wait, only the latest reaches the disk. Resolves to whether that worked. */
  async write(record: LiveRecord): Promise<boolean> {
    this.#text = `${JSON.stringify(record)}\n`;
    const isSaved = await this.#inTurn(async () => {
      if (this.#savedText !== this.#text) await this.#save();
      return true;
    });
    return isSaved ?? false;
  }

  /** The heartbeat. It also repairs a write that failed and a file that was deleted, and then resolves to true. */
  async touch(): Promise<boolean> {
    const wasMissing = await this.#inTurn(async () => {
      const isSaved = this.#savedText === this.#text && (await this.#host.exists(this.#path));
      if (isSaved && this.#host.touchFile) await this.#host.touchFile(this.#path);
      else await this.#save();
      return !isSaved;
    });
    return wasMissing ?? false;
  }

  remove(): Promise<unknown> {
    return this.#inTurn(() => this.#host.removeFile(this.#path));
  }

  async #save(): Promise<void> {
    const text = this.#text;
    await this.#host.writeFile(this.#temporary, text);
    await this.#host.renameFile(this.#temporary, this.#path);
    this.#savedText = text;
  }

  #inTurn<T>(operation: () => Promise<T>): Promise<T | undefined> {
    const result = this.#lastOperation.then(operation).catch(() => undefined);
    this.#lastOperation = result;
    return result;
  }
}
