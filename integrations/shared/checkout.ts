// Keeps the record's `project`, `repo`, `branch` and `changes` up to date.

import { countChanges, findBase, headOf, type RunGit } from "../../extension/changes/git-diff.ts";
import type { DiffBase } from "../../extension/protocol.d.ts";
import { inBackground, outputOf, sleep, type Host } from "./host.ts";
import type { Reporter } from "./reporter.ts";

const GIT_TIMEOUT_MS = 3000;
/** Counting takes a fifth of the time at most, however many tools end. */
const PAUSE_FACTOR = 4;
const NO_CHECKOUT = { project: null, repo: null, branch: null, changes: null };

export class Checkout {
  readonly #host: Host;
  readonly #reporter: Reporter;
  readonly #git: RunGit;
  /** What was checked out in each folder when the agent came to it. */
  readonly #startingHeads = new Map<string, string>();
  /** The file that names the branch, and what it held when it was last read. */
  #head?: { path: string; text: string };
  #isOutdated = false;
  #isReading = false;
  #isCheckingHead = false;

  constructor(host: Host, reporter: Reporter) {
    this.#host = host;
    this.#reporter = reporter;
    this.#git = (args) => outputOf(host, ["git", ...args], { cwd: "/", timeoutMs: GIT_TIMEOUT_MS });
  }

  refresh(): void {
    this.#isOutdated = true;
    if (!this.#isReading) inBackground(this.#readWhileOutdated());
  }

  /** No agent has an event for a branch that is switched in another terminal. */
  async refreshIfSwitched(): Promise<void> {
    const head = this.#head;
    // Reads of a folder that hangs must not pile up, for they would use up the agent's threads.
    if (!head || this.#isCheckingHead) return;
    this.#isCheckingHead = true;
    const text = await this.#host.readFile(head.path).catch(() => undefined);
    this.#isCheckingHead = false;
    if (text !== head.text) this.refresh();
  }

  /** What the changes are counted against, and so what `pictl diff` compares with. */
  async base(): Promise<DiffBase> {
    const { cwd, launch } = this.#reporter.record;
    const startingHead = this.#startingHeads.get(cwd) ?? (await headOf(this.#git, cwd));
    this.#startingHeads.set(cwd, startingHead);
    return findBase(this.#git, cwd, startingHead, launch?.base);
  }

  async #readWhileOutdated(): Promise<void> {
    this.#isReading = true;
    while (this.#isOutdated) {
      this.#isOutdated = false;
      const startedAt = Date.now();
      await this.#read().catch((error: unknown) => this.#onFailure(error));
      await sleep(this.#host, (Date.now() - startedAt) * PAUSE_FACTOR);
    }
    this.#isReading = false;
  }

  async #read(): Promise<void> {
    const { cwd } = this.#reporter.record;
    const paths = ["--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
    const [top = "", gitDir = "", commonDir = ""] = (
      await this.#git(["-C", cwd, "rev-parse", ...paths])
    ).split("\n");
    const path = `${gitDir}/HEAD`;
    this.#head = { path, text: await this.#host.readFile(path) };
    const project = nameOf(top);
    const repo = gitDir === commonDir ? project : mainRepository(commonDir);
    this.#reporter.update({ project, repo, branch: await this.#branch(cwd) });

    const counted = this.base().then((base) => countChanges(this.#git, base));
    this.#reporter.update({ changes: await counted.catch(() => null) });
  }

  /** A git that was only too slow has not said that the folder is no checkout. */
  #onFailure(error: unknown): void {
    if (!(error instanceof Error && "exitCode" in error)) return;
    this.#head = undefined;
    this.#reporter.update(NO_CHECKOUT);
  }

  /** The commit when detached. */
  async #branch(cwd: string): Promise<string> {
    const branch = (await this.#git(["-C", cwd, "branch", "--show-current"])).trim();
    return branch || (await this.#git(["-C", cwd, "rev-parse", "--short", "HEAD"])).trim();
  }
}

/** `commonDir` is such as `shop/.git`, `shop/.bare` or `shop.git`. */
function mainRepository(commonDir: string): string {
  return nameOf(commonDir.replace(/\/\.[^/]*$|\.git$/, ""));
}

function nameOf(folder: string): string {
  return folder.split("/").at(-1) || folder;
}
