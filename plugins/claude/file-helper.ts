// The file calls that a mod lacks, done by a child: `pictl plugin files`.
//
// Each call of a mod's costs Claude Code about a millisecond, so it would be costly to keep reading a
// file, or to write the record again for each heartbeat.

import { LineSplitter } from "../runtime/daemon/lines.ts";
import { inBackground } from "../runtime/error-log.ts";
import { outsideError } from "../runtime/errors.ts";
import type { Channel } from "../runtime/host.ts";

/** A line of the child's. */
type Said = { changed: string } | { touched: boolean };

export class FileHelper {
  readonly #open: () => Promise<Channel>;
  readonly #watchers = new Map<string, () => void>();
  /** What waits for each touch, in the order asked. */
  readonly #touches: ((isDone: boolean) => void)[] = [];
  #child?: Promise<Channel>;

  constructor(open: () => Promise<Channel>) {
    this.#open = open;
  }

  async touch(path: string, time: Date): Promise<void> {
    const child = await this.#started();
    const isDone = await new Promise<boolean>((resolve) => {
      this.#touches.push(resolve);
      tell(child, { touch: { path, time: time.getTime() } });
    });
    if (!isDone) throw outsideError("not_touched", `cannot set the time of ${path}`);
  }

  watch(path: string, onChange: () => void): () => void {
    this.#watchers.set(path, onChange);
    const asking = this.#started().then((child) => tell(child, { watch: path }));
    inBackground("watch", asking);
    return () => this.#watchers.delete(path);
  }

  /** A child that has ended is replaced at the next heartbeat. */
  #started(): Promise<Channel> {
    if (this.#child) return this.#child;
    this.#child = this.#open();
    const ended = () => {
      this.#child = undefined;
      for (const resolve of this.#touches.splice(0)) resolve(false);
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
        else this.#touches.shift()?.(said.touched);
      }
    });
  }
}

function tell(child: Channel, request: object): void {
  child.write(`${JSON.stringify(request)}\n`);
}
