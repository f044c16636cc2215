// Decides what the restore entry of one interactive session says, and writes it.

import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { multiplexerOf, type Multiplexer, type Position } from "../multiplexer/index.ts";
import { agentDir, expand, sessionFileOf } from "../paths.ts";
import { lastingOptions, piCommand, type Option } from "../pi/command-line.ts";
import { restoredState } from "../restored.ts";
import { exists } from "../user-files/index.ts";
import { removeEntry, writeEntry, type EntryContent, type LastWrite } from "./entry-file.ts";
import { entryFlags } from "./flags.ts";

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
  #startedWith?: Option[];
  #writes = Promise.resolve();

  constructor(core: Core, ctx: ExtensionContext) {
    this.#core = core;
    this.#ctx = ctx;
    this.#multiplexer = multiplexerOf(core);
    this.#kept = core.keep("restore", () => ({
      place: restoredState(core).handover?.tmux ?? undefined,
    }));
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
      if (!this.#ctx) return;
      if (isSaved) await this.#write(this.#entryFor(this.#ctx, file));
      else if (this.#kept.entry && this.#kept.entry.session_file !== file) await this.remove();
    } catch {
      // The next save tries again.
    }
  }

  /** Saves now, and again when the multiplexer has said where this Pi is. */
  async saveAndLocate(): Promise<void> {
    // If that fails, the last known place stays.
    await Promise.all([this.save(), this.#locate().catch(() => undefined)]);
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

  #entryFor({ cwd, model, thinkingLevel }: ExtensionContext, file: string): EntryContent {
    const { handover } = restoredState(this.#core);
    const { name, label, profile, launch } = this.#core.reporter.record;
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
      ...entryFlags({ model, thinkingLevel, leftOut: handover?.left_out }, this.#startedWith ?? []),
      restored_from: handover?.from,
      owner: profile?.role === "owner",
      launch,
      ...this.#multiplexer.restorePlace?.(this.#kept.place),
    };
  }

  #write(entry: EntryContent): Promise<void> {
    return this.#inTurn(async () => {
      await writeEntry(join(this.#core.home.state, "restore"), this.#kept, entry);
      await this.#multiplexer.saveResumeRecord?.(entry.cwd, entry.session_file);
    });
  }

  /** Runs `write` after those before it, so that the last one decides what is on disk. */
  #inTurn(write: () => Promise<void>): Promise<void> {
    this.#writes = this.#writes.then(write).catch(() => undefined);
    return this.#writes;
  }

  async #locate(): Promise<void> {
    if (!this.#multiplexer.locate) return;
    this.#kept.place = await this.#multiplexer.locate();
    await this.save();
  }
}
