// Tells a title that an agent has made from one that a person gave, where it keeps both in one field. It is pure.

import type { Session } from "./adapter.ts";

export class Titles {
  /** The first title of each session. An agent makes only one, so any other is a person's. */
  readonly #first = new Map<Session["session_id"], string>();
  /** What a person has asked for last, perhaps before the agent has made a title. */
  given?: string | null;

  constructor(given?: string | null) {
    this.given = given;
  }

  namesOf({ session_id, title, name, label }: Session): Pick<Session, "name" | "label"> {
    if (!title) return { name, label };
    if (title === this.given) this.#first.set(session_id, "");
    if (!this.#first.has(session_id)) this.#first.set(session_id, title);
    return this.#first.get(session_id) === title
      ? { name: null, label: title }
      : { name: title, label: null };
  }
}
