// Decides what the restore entry of one interactive session says, and writes it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { multiplexerOf, type Multiplexer, type Position } from "../multiplexer/index.ts";
import { agentDir, expand, sessionFileOf } from "../paths.ts";
import { piCommand } from "../pi/command-line.ts";
import { restoredState } from "../restored.ts";
import { removeEntry, writeEntry, type LastWrite } from "./entry-file.ts";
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

  constructor(core: Core, ctx: ExtensionContext) {
    this.#core = core;
    this.#ctx = ctx;
    this.#multiplexer = multiplexerOf(core);
    this.#kept = core.keep("restore", () => ({
      place: restoredState(core).handover?.tmux ?? undefined,
    }));
  }

  /** Writes the entry, or removes it if the session has no file to come back to. */
  save(): void {
    if (!this.#ctx) return;
    const file = sessionFileOf(this.#ctx);
    if (!file || !existsSync(file)) {
      this.remove();
      return;
    }
    const { id, home, reporter } = this.#core;
    const { handover } = restoredState(this.#core);
    const { cwd, model, thinkingLevel } = this.#ctx;
    const { name, label, profile } = reporter.record;
    const sessionDir = process.env.PI_CODING_AGENT_SESSION_DIR;
    writeEntry(join(home.state, "restore"), this.#kept, {
      v: 1,
      instance: id,
      session_file: file,
      cwd,
      name: name ?? label,
      agent_dir: agentDir(),
      session_dir: sessionDir ? expand(sessionDir) : null,
      command: piCommand(),
      ...entryFlags({ model, thinkingLevel, leftOut: handover?.left_out }),
      restored_from: handover?.from,
      owner: profile?.role === "owner",
      ...this.#multiplexer.restorePlace?.(this.#kept.place),
    });
    this.#multiplexer.saveResumeRecord?.(cwd, file);
  }

  /** Saves now, and again when the multiplexer has said where this Pi is. */
  saveAndLocate(): void {
    this.save();
    // If that fails, the last known place stays.
    this.#locate().catch(() => undefined);
  }

  /** Writes nothing more, and leaves the entry as it is. */
  stop(): void {
    this.#ctx = undefined;
  }

  remove(): void {
    if (this.#kept.path) this.#multiplexer.removeResumeRecord?.();
    removeEntry(this.#kept, this.#core.id);
  }

  async #locate(): Promise<void> {
    if (!this.#multiplexer.locate) return;
    this.#kept.place = await this.#multiplexer.locate();
    this.save();
  }
}
