// The Rex terminal multiplexer, by its published commands.

import { run, type Multiplexer, type Names } from "../subprocess.ts";

const GENERATED_SESSION = /^[a-z]+-[a-z]+$|^Wrktree—/;
const GENERATED_WINDOW = /^Window [0-9a-f]{4,}$/;
const NAMING_ADVICE = "rex session rename";
const NAMES_ARE_AUTOMATIC =
  "The session and its tabs are named automatically. Rename them only if the user asks.";

interface Inspection {
  label?: string;
  windows?: { window_id: string; label?: string }[];
}

export class Rex implements Multiplexer {
  readonly #session: string;

  constructor(session: string) {
    this.#session = session;
  }

  async rename({ session, window }: Names): Promise<void> {
    const { window_id } = JSON.parse(await run("rex", ["whoami", "--json"])) as {
      window_id: string;
    };
    const inspection = await run("rex", ["session", "inspect", this.#session, "--json"]);
    const { label = "", windows = [] } = JSON.parse(inspection) as Inspection;
    const own = windows.find((other) => other.window_id === window_id);
    if (!own) return;
    if (window && (!own.label || GENERATED_WINDOW.test(own.label))) {
      await run("rex", ["window", "rename", "-s", this.#session, window_id, window]);
    }
    const isFirst = windows.every((other) => other.window_id >= window_id);
    // A leading dash would be read as an option.
    if (isFirst && GENERATED_SESSION.test(label))
      await run("rex", ["session", "rename", this.#session, session.replace(/^-/, "_")]);
  }
}

/** What Rex has to tell the model. While we do the naming, its advice on that is replaced. */
export async function rexPrompt(namesAreOurs: boolean): Promise<string> {
  const text = await run("rex", ["__internal", "session-start", "--agent", "pi"]);
  const paragraphs = text.trim().split(/\r?\n\s*\n/);
  return paragraphs
    .map((one) => (namesAreOurs && one.includes(NAMING_ADVICE) ? NAMES_ARE_AUTOMATIC : one))
    .join("\n\n");
}
