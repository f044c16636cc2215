/** The daemon's own limit for a line. */
export const MAX_LINE_BYTES = 8 * 1024 * 1024;

/** Cuts text into lines at LF alone; Node's readline would also cut at CR and U+2028. */
export class LineSplitter {
  #unfinished = "";

  /** Returns the lines that `text` completes. Throws once a line is surely over the limit. */
  push(text: string): string[] {
    const [first = "", ...others] = text.split("\n");
    const lines = [this.#unfinished + first, ...others];
    if (lines.some((line) => line.length > MAX_LINE_BYTES)) throw new RangeError("line too long");
    this.#unfinished = lines.pop() ?? "";
    return lines;
  }
}
