// Tells a title that OpenCode has made from one that a person gave, since it keeps both in one field. It is pure.

import type { Session } from "../runtime/writer/adapter.ts";

/** What a session is called until the model has named it. */
const PLACEHOLDER = /^New session - \d{4}-/;

export class Titles {
  /** The first title of each session. OpenCode makes only one, so any other is a person's. */
  readonly #first = new Map<string, string | null>();

  /** A person is about to name the session, perhaps before the model has. */
  expectName(id: string): void {
    this.#first.set(id, null);
  }

  of(session: { id: string; title: string } | undefined): Pick<Session, "name" | "label"> {
    if (!session || PLACEHOLDER.test(session.title)) return { name: null, label: null };
    const { id, title } = session;
    if (!this.#first.has(id)) this.#first.set(id, title);
    return this.#first.get(id) === title
      ? { name: null, label: title }
      : { name: title, label: null };
  }
}
