// Keeps an interactive session's restore entry, until the agent is quit on purpose.
//
// `pictl plugin remember` writes it, because that knows the pane and which flags are safe to keep.

import { inBackground, swallow } from "../error-log.ts";
import { takingTurns } from "../events/turns.ts";
import { outputOf, PATIENTLY, sleep } from "../host.ts";
import { PICTL } from "../install.ts";
import type { Prompts } from "../link/prompts.ts";
import type { RestoreEntry, Unfinished } from "../protocol.d.ts";
import { unfinishedWork } from "../restore/hold.ts";
import { ABORT_DELAY_MS, type Reporter } from "../status/reporter.ts";
import { parseJson } from "../text/json.ts";
import type { Session, WriterHost } from "./adapter.ts";
import type { Restored } from "./restored.ts";

export interface EntryKeeper {
  /** Call with each new state of the agent. */
  follow(session: Session): void;
  /** Writes the entry again, or removes it if there is no session to come back to. */
  save(): Promise<void>;
  /** Writes nothing more. After an interruption the entry stays. */
  end(how: { isOnPurpose: boolean }): Promise<void>;
}

export function keepEntry(
  host: WriterHost,
  reporter: Reporter,
  prompts: Prompts,
  restored: Restored,
): EntryKeeper {
  const { hold } = restored;
  const { agent, id: instance, pid } = reporter.record;
  const inTurn = takingTurns("restore entry");
  let session: Session = { cwd: "" };
  /** The entry that this process wrote last. */
  let path: string | undefined;
  /** What the entry depended on when it was last saved. */
  let savedWith = "";
  let hasWorked = false;
  let hasEnded = false;

  function unfinished(): Unfinished {
    const { work } = reporter.activity;
    const running = work !== undefined && work.kind !== "other";
    // The prompt that has begun this run may not be marked as delivered yet.
    const inOwnQueue = prompts.handed().filter(({ steer }) => !running || steer).length;
    return unfinishedWork(hold, reporter.record, running, inOwnQueue);
  }

  /** All that calls for a new entry when it changes. */
  function causes(): string {
    const { cwd, session_id, name, label, choices } = session;
    const { last_run, held } = reporter.record;
    return JSON.stringify([cwd, session_id, name, label, choices, last_run?.n, held, unfinished()]);
  }

  function saveIfChanged(): void {
    if (causes() !== savedWith) inBackground("restore entry", save());
    savedWith = causes();
  }

  async function save(): Promise<void> {
    const { status } = reporter.record;
    // If a signal has ended the run, the entry must still say that it was cut off.
    if (status === "stopped" || status === "error") await sleep(host, ABORT_DELAY_MS);
    // An entry whose writer has no record would count as interrupted. The next heartbeat tries again.
    const hasRecord = await reporter.save();
    // The state may have changed meanwhile, and a change back must be noticed.
    savedWith = hasRecord ? causes() : "";
    const { session_id, file, cwd, name, label, choices, isRestorable } = session;
    // Without its choices, an entry could not say how far the agent reaches.
    if (!hasRecord || hold.isHeld || (session_id && !choices)) return;
    const process = {
      agent,
      instance,
      pid,
      handover: hold.handover,
      launch: reporter.record.launch,
    };
    const described = { session_id, session_file: file, cwd, name, label, has_worked: hasWorked };
    const reach = restored.reachIn(session);
    const input = JSON.stringify({ ...process, ...described, reach, unfinished: unfinished() });
    const remember = () => outputOf(host, [PICTL, "plugin", "remember"], { ...PATIENTLY, input });
    await inTurn(async () => {
      if (hasEnded) return;
      const canResume = isRestorable && session_id && (!file || (await host.exists(file)));
      // There is no path if the session's entry is another agent's to keep.
      const written = canResume ? (parseJson(await remember()) as string | undefined) : undefined;
      if (written !== path) await remove().catch(swallow("restore entry"));
      path = written;
    });
  }

  async function remove(): Promise<void> {
    const entry = path;
    path = undefined;
    if (entry === undefined) return;
    const stored = parseJson(await host.read(entry)) as Partial<RestoreEntry> | undefined;
    // Another process may have opened the session since.
    if (stored?.instance !== instance) return;
    await host.remove(entry);
    // The daemon may keep a note beside the entry.
    await host.remove(entry.replace(/\.json$/, ".note")).catch(() => undefined);
  }

  // A new session's file appears some time into its first run.
  reporter.onHeartbeat(() => path === undefined && reporter.activity.work && save());
  reporter.onChange((record, previous) => record.queued !== previous.queued && saveIfChanged());
  return {
    save,
    follow(next) {
      if (next.session_id !== session.session_id) hasWorked = false;
      hasWorked ||= reporter.activity.work?.kind === "model";
      session = next;
      saveIfChanged();
    },
    async end({ isOnPurpose }) {
      hasEnded = true;
      if (!isOnPurpose) return;
      // An agent that quits may not wait for a write that is under way, which then has to be undone too.
      await remove().catch(swallow("restore entry"));
      await inTurn(remove);
    },
  };
}
