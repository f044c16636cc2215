// The file calls that a mod lacks, done by a child: `pictl plugin files`.
//
// Each call of a mod's costs Claude Code about a millisecond, so it would be costly to keep reading a
// file, or to write the record again for each heartbeat.

import { LineSplitter } from "../runtime/daemon/lines.ts";
import { inBackground } from "../runtime/error-log.ts";
import { outsideError } from "../runtime/errors.ts";
import type { Channel } from "../runtime/host.ts";

/** A line of the child's. */
type Said = { changed: string } | { not_touched: string };

export class FileHelper {
  readonly #open: () => Promise<Channel>;
  readonly #watchers = new Map<string, () => void>();
  #hasTouchFailed = false;
  #child?: Promise<Channel>;

  constructor(open: () => Promise<Channel>) {
    this.#open = open;
  }

  /** An answer would be one more call, so only a failure is told, and it makes the next touch fail. */
  async touch(path: string, time: Date): Promise<void> {
    if (this.#hasTouchFailed) {
      this.#hasTouchFailed = false;
      throw outsideError("not_touched", `cannot set the time of ${path}`);
    }
    tell(await this.#started(), { touch: { path, time: time.getTime() } });
  }

  watch(path: string, onChange: () => void): () => void {
    this.#watchers.set(path, onChange);
    const asking = this.#started().then((child) => tell(child, { watch: path }));
    inBackground("watch", asking);
    return () => this.#watchers.delete(path);
  }

  /** A child that has ended is replaced with a later heartbeat. */
  #started(): Promise<Channel> {
    if (this.#child) return this.#child;
    this.#child = this.#open();
    const ended = () => {
      this.#child = undefined;
      this.#hasTouchFailed = true;
    };
    inBackground("file helper", this.#child.then((child) => this.#listen(child)).finally(ended));
    return this.#child;
  }

  #listen(child: Channel): Promise<void> {
    for (const path of this.#watchers.keys()) tell(child, { watch: path });
    const lines = new LineSplitter();
    return child.read((text) => {
      for (const said of lines.push(text).map((line) => JSON.parse(line) as Said)) {
        if ("changed" in said) this.#watchers.get(said.changed)?.();
        else this.#hasTouchFailed = true;
      }
    });
  }
}

function tell(child: Channel, request: object): void {
  child.write(`${JSON.stringify(request)}\n`);
}
