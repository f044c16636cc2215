const LINE_FEED = 0x0a;

/** The daemon's own limit. */
export const MAX_LINE_BYTES = 8 * 1024 * 1024;

/** Cuts bytes into lines at LF alone; Node's readline would also cut at CR and U+2028. */
export class LineSplitter {
  #parts: Buffer[] = [];
  #length = 0;

  /** Returns the lines that `chunk` completes. Throws once a line is over the limit. */
  push(chunk: Buffer): string[] {
    const lines = [];
    let start = 0;
    let end = chunk.indexOf(LINE_FEED);
    while (end !== -1) {
      this.#append(chunk.subarray(start, end));
      lines.push(Buffer.concat(this.#parts).toString());
      this.#parts = [];
      this.#length = 0;
      start = end + 1;
      end = chunk.indexOf(LINE_FEED, start);
    }
    this.#append(chunk.subarray(start));
    return lines;
  }

  #append(part: Buffer): void {
    this.#length += part.length;
    if (this.#length > MAX_LINE_BYTES) throw new RangeError("line too long");
    this.#parts.push(part);
  }
}
