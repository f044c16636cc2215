// Decides what the restore entry of one interactive session says, and writes it.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import type { Reach } from "../../runtime/protocol.d.ts";
import { unfinishedWork } from "../../runtime/restore/hold.ts";
import { lastingOptions, piCommand, type Option } from "../api/command-line.ts";
import type { Core } from "../core.ts";
import { multiplexerOf, type Multiplexer, type Position } from "../multiplexer/index.ts";
import { agentDir, expand, sessionFileOf } from "../storage/paths.ts";
import { exists } from "../user-files/index.ts";
import { removeEntry, writeEntry, type EntryContent, type LastWrite } from "./entry-file.ts";
import { entryFlags, flagChoices } from "./flags.ts";
import { readReach } from "./reach.ts";

/** What holds for the whole process, whichever session it has open. */
interface KeptRestoreState extends LastWrite {
  /** Where its pane was last found. */
  place?: Position;
}

export class RestoreWriter {
  readonly #core: Core;
  readonly #multiplexer: Multiplexer;
  readonly #kept: KeptRestoreState;
  /** Absent once the session has ended. */
  #ctx?: ExtensionContext;
  readonly #wasInterrupted: () => boolean;
  #startedWith?: Option[];
  #reach?: Promise<Reach>;
  #hasWorked = false;
  #isRunning = false;
  /** How many prompts were typed during the run, and wait in Pi's own queue. */
  #typed = 0;
  #writes = Promise.resolve();

  constructor(core: Core, ctx: ExtensionContext, wasInterrupted: () => boolean) {
    this.#wasInterrupted = wasInterrupted;
    this.#core = core;
    this.#ctx = ctx;
    this.#multiplexer = multiplexerOf(core);
    this.#kept = core.keep("restore", () => ({
      place: core.hold.handover?.tmux ?? undefined,
    }));
    this.readReachAgain();
  }

  noteRun(isRunning: boolean): void {
    this.#isRunning = isRunning;
    this.#hasWorked = true;
    if (isRunning) return;
    this.#typed = 0;
    // The user may have logged in anew.
    this.readReachAgain();
  }

  countTyped(change: number): void {
    this.#typed = Math.max(0, this.#typed + change);
  }

  readReachAgain(): void {
    if (this.#ctx) this.#reach = readReach(this.#core, this.#ctx);
  }

  /**
   * Writes the entry, or removes an earlier session's if this one has no file to come back to.
   * Resolves once that is on disk. While the session's folder does not answer, nothing changes.
   */
  async save(): Promise<void> {
    const file = this.#ctx && sessionFileOf(this.#ctx);
    try {
      const isKnown = file === this.#kept.entry?.session_file;
      const isSaved = file !== undefined && (isKnown || (await exists(file)));
      if (isSaved) this.#startedWith ??= await lastingOptions();
      const reach = await this.#reach;
      // A held Pi leaves the entry as it was. So does one that a signal ends, for that aborts its run first.
      if (!this.#ctx || this.#core.hold.isHeld || this.#wasInterrupted()) return;
      if (isSaved) await this.#write(this.#entryFor(this.#ctx, file, reach));
      else if (this.#kept.entry && this.#kept.entry.session_file !== file) await this.remove();
    } catch (error) {
      // The next save tries again.
      swallow("restore entry")(error);
    }
  }

  /** Saves now, and again when the multiplexer has said where this Pi is. */
  async saveAndLocate(): Promise<void> {
    // If that fails, the last known place stays.
    await Promise.all([this.save(), this.#locate().catch(swallow("pane"))]);
  }

  /** Saves nothing more. Resolves once what was being written is on disk. */
  stop(): Promise<void> {
    this.#ctx = undefined;
    return this.#writes;
  }

  remove(): Promise<void> {
    return this.#inTurn(async () => {
      const hadEntry = this.#kept.path !== undefined;
      await removeEntry(this.#kept, this.#core.id);
      if (hadEntry) await this.#multiplexer.removeResumeRecord?.();
    });
  }

  #entryFor(
    { cwd, model, thinkingLevel }: ExtensionContext,
    file: string,
    reach?: Reach,
  ): EntryContent {
    const { hold, reporter } = this.#core;
    const { handover } = hold;
    const options = this.#startedWith ?? [];
    const flags = flagChoices([...options, ...(handover?.left_out ?? [])]);
    const { name, label, profile, launch } = reporter.record;
    const sessionDir = process.env.PI_CODING_AGENT_SESSION_DIR;
    return {
      v: 1,
      instance: this.#core.id,
      session_file: file,
      cwd,
      name: name ?? label,
      agent_dir: agentDir(),
      session_dir: sessionDir ? expand(sessionDir) : null,
      command: piCommand(),
      ...entryFlags({ model, thinkingLevel, leftOut: handover?.left_out }, options),
      reach: reach && { ...reach, choices: { ...reach.choices, ...flags } },
      unfinished: unfinishedWork(hold, reporter.record, this.#isRunning, this.#typed),
      restored_from: handover?.from,
      owner: profile?.role === "owner",
      launch,
      ...this.#multiplexer.restorePlace?.(this.#kept.place),
    };
  }

  #write(entry: EntryContent): Promise<void> {
    return this.#inTurn(async () => {
      await writeEntry(this.#core.home, this.#kept, entry, { hasWorked: this.#hasWorked });
      await this.#multiplexer.saveResumeRecord?.(entry.cwd, entry.session_file);
    });
  }

  /** Runs `write` after those before it, so that the last one decides what is on disk. */
  #inTurn(write: () => Promise<void>): Promise<void> {
    this.#writes = this.#writes.then(write).catch(swallow("restore entry"));
    return this.#writes;
  }

  async #locate(): Promise<void> {
    if (!this.#multiplexer.locate) return;
    this.#kept.place = await this.#multiplexer.locate();
    await this.save();
  }
}
