// Keeps an interactive session's restore entry, until the agent is quit on purpose.
//
// `pictl plugin remember` writes it, because that knows the pane and which flags are safe to keep.

import { swallow } from "../error-log.ts";
import { outputOf, PATIENTLY } from "../host.ts";
import { PICTL } from "../install.ts";
import type { RestoreEntry as StoredEntry } from "../protocol.d.ts";
import type { Session, WriterHost } from "./adapter.ts";

/** What holds for every session of the process. */
export interface Owner {
  agent: string;
  instance: string;
  pid: number;
  /** What `pictl restore` told this process, if it started it. */
  handover: unknown;
}

/** What the entry says beside its session. */
type Details = Pick<StoredEntry, "launch" | "reach" | "unfinished"> & { has_worked: boolean };

export class RestoreEntry {
  readonly #host: WriterHost;
  readonly #owner: Owner;
  /** The entry that this process wrote last. */
  #path?: string;
  #hasEnded = false;
  #lastOperation: Promise<void> = Promise.resolve();

  constructor(host: WriterHost, owner: Owner) {
    this.#host = host;
    this.#owner = owner;
  }

  get isSaved(): boolean {
    return this.#path !== undefined;
  }

  /** Writes the entry, or removes it if there is no session to come back to. It never fails. */
  save(session: Session, details: Details): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#hasEnded) return;
      const { session_id, file, cwd, name, isRestorable } = session;
      // Without its choices, an entry could not say how far the agent reaches.
      if (session_id && !session.choices) return;
      const canResume =
        isRestorable && session_id && (file === undefined || (await this.#host.exists(file)));
      const described = { session_id, session_file: file, cwd, name, ...details };
      const input = JSON.stringify({ ...this.#owner, ...described });
      const options = { ...PATIENTLY, input };
      const remember = () => outputOf(this.#host, [PICTL, "plugin", "remember"], options);
      // There is no path if the session's entry is another agent's to keep.
      const path = (canResume && (JSON.parse(await remember()) as string | null)) || undefined;
      if (path !== this.#path) await this.#remove();
      this.#path = path;
    });
  }

  /** Writes nothing more. After an interruption the entry stays. */
  async end({ isOnPurpose }: { isOnPurpose: boolean }): Promise<void> {
    this.#hasEnded = true;
    if (!isOnPurpose) return;
    // An agent that quits may not wait for a write that is under way, which then has to be undone too.
    await this.#remove();
    await this.#inTurn(() => this.#remove());
  }

  /** Also removes the note that the daemon keeps beside the entry. */
  async #remove(): Promise<void> {
    const path = this.#path;
    if (path === undefined) return;
    try {
      const { instance } = JSON.parse(await this.#host.readFile(path)) as { instance?: string };
      // Another process may have opened the session since.
      if (instance !== this.#owner.instance) return;
      await this.#host.removeFile(path);
      await this.#host.removeFile(path.replace(/\.json$/, ".note"));
    } catch {
      // Either file may be gone already.
    }
  }

  #inTurn(operation: () => Promise<void>): Promise<void> {
    this.#lastOperation = this.#lastOperation.then(operation).catch(swallow("restore entry"));
    return this.#lastOperation;
  }
}
