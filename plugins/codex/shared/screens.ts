// Which conversation each terminal shows, as far as that is certain. It is pure.
//
// The server says which terminal has loaded a conversation. It does not say who has joined one that
// was loaded already, nor who has left one. ARCHITECTURE.md has what follows from that.

import type { LiveRecord } from "../../runtime/status/record.ts";

export type Terminal = Pick<LiveRecord, "pid" | "start_ticks">;

interface Screen {
  terminal: Terminal;
  /** The conversations that it may be showing. */
  candidates: Set<string>;
  /** The one that it certainly showed last, if it cannot have left that and kept hold of it. */
  anchor?: string;
}

export class Screens {
  /** By pid. */
  readonly #screens = new Map<number, Screen>();
  /** The pid that has loaded each conversation. */
  readonly #loaders = new Map<string, number>();
  readonly #joined = new Set<string>();

  /**
   * `kept` are the conversations that a terminal would keep hold of if it left them now. It can go
   * back to one of those unheard.
   */
  load(id: string, terminal: Terminal, kept: ReadonlySet<string>): void {
    const before = [...(this.#screens.get(terminal.pid)?.candidates ?? [])];
    const hasLetGo = before.length <= 1 && !before.some((other) => kept.has(other));
    const candidates = new Set(hasLetGo ? [id] : [...before, id]);
    this.#screens.set(terminal.pid, { terminal, candidates, anchor: hasLetGo ? id : undefined });
    this.#loaders.set(id, terminal.pid);
  }

  /** For the conversations that were loaded before anyone listened. Any terminal may have joined a saved one. */
  inherit(found: { id: string; terminal?: Terminal; isSaved: boolean }[]): void {
    const all = new Set(found.map(({ id }) => id));
    for (const { id, terminal } of found) if (terminal) this.load(id, terminal, all);
    for (const { id, isSaved } of found) if (isSaved) this.#doubt(id, all);
  }

  /** Some client has opened a conversation that was loaded already. */
  join(id: string, kept: ReadonlySet<string>): void {
    this.#joined.add(id);
    this.#doubt(id, kept);
  }

  /** The server has kept an idle conversation for longer than it keeps one that nobody holds. */
  outlast(id: string): void {
    const screen = this.#screenOf(id);
    if (screen?.anchor === id && !this.#joined.has(id)) screen.candidates = new Set([id]);
  }

  unload(id: string): void {
    this.#loaders.delete(id);
    this.#joined.delete(id);
    for (const screen of this.#screens.values()) {
      screen.candidates.delete(id);
      if (screen.anchor === id) screen.anchor = undefined;
    }
  }

  forgetEnded(isAlive: (pid: number) => boolean): void {
    for (const pid of this.#screens.keys()) if (!isAlive(pid)) this.#screens.delete(pid);
  }

  /** The terminal that has loaded the conversation, and can be showing no other. */
  showing(id: string): Terminal | undefined {
    const screen = this.#screenOf(id);
    return screen?.candidates.size === 1 && screen.candidates.has(id) ? screen.terminal : undefined;
  }

  mayBeShown(id: string): boolean {
    const screens = [...this.#screens.values()];
    return this.#joined.has(id) || screens.some(({ candidates }) => candidates.has(id));
  }

  #doubt(id: string, kept: ReadonlySet<string>): void {
    for (const screen of this.#screens.values()) {
      screen.candidates.add(id);
      if (screen.anchor && screen.anchor !== id && kept.has(screen.anchor)) {
        screen.anchor = undefined;
      }
    }
  }

  #screenOf(id: string): Screen | undefined {
    return this.#screens.get(this.#loaders.get(id) ?? 0);
  }
}
