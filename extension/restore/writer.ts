// What is remembered of one interactive session.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { rexResumeRecord } from "../multiplexer/rex-block.ts";
import { tmuxPlace } from "../multiplexer/tmux-pane.ts";
import { agentDir, expand, sessionFileOf } from "../paths.ts";
import type { TmuxPlace } from "../protocol.d.ts";
import { removeEntry, writeEntry, type Written } from "./entry-file.ts";
import { lastingOptions, piCommand, without } from "../pi/command-line.ts";

/** What holds for the whole process. */
interface Lasting extends Written {
  options: string[][];
  dropped: string[];
  place?: TmuxPlace;
}

export class Memory {
  readonly #core: Core;
  readonly #lasting: Lasting;
  #ctx?: ExtensionContext;

  constructor(core: Core, ctx: ExtensionContext) {
    this.#core = core;
    this.#ctx = ctx;
    this.#lasting = core.keep("restore", () => ({
      options: lastingOptions(process.argv.slice(2)),
      dropped: [],
    }));
  }

  save(): void {
    if (!this.#ctx) return;
    const { id, home, reporter } = this.#core;
    const { options, dropped, place } = this.#lasting;
    const { cwd } = this.#ctx;
    const file = sessionFileOf(this.#ctx);
    if (!file || !existsSync(file)) {
      this.#forget();
      return;
    }
    const { name, label, rex, profile } = reporter.record;
    const sessionDir = process.env.PI_CODING_AGENT_SESSION_DIR;
    writeEntry(join(home.state, "restore"), this.#lasting, {
      v: 1,
      instance: id,
      session_file: file,
      cwd,
      name: name ?? label,
      agent_dir: agentDir(),
      session_dir: sessionDir ? expand(sessionDir) : null,
      command: piCommand(),
      flags: without(options, ...dropped),
      owner: profile?.role === "owner",
      tmux: place,
      rex,
    });
    rexResumeRecord(rex)?.write(cwd, file);
  }

  /** Asks tmux where this Pi is by now, in the background, and saves. */
  locate(): void {
    const { tmux } = this.#core.reporter.record;
    this.save();
    if (!tmux) return;
    tmuxPlace(tmux).then(
      (place) => {
        this.#lasting.place = place;
        this.save();
      },
      // The last known place stays.
      () => undefined,
    );
  }

  drop(...options: string[]): void {
    this.#lasting.dropped = [...new Set([...this.#lasting.dropped, ...options])];
    this.save();
  }

  close(isOver: boolean): void {
    this.#ctx = undefined;
    if (isOver) this.#forget();
  }

  #forget(): void {
    if (this.#lasting.path) rexResumeRecord(this.#core.reporter.record.rex)?.remove();
    removeEntry(this.#lasting, this.#core.id);
  }
}
