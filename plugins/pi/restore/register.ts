// Keeps an interactive Pi's restore entry up to date, until the Pi is quit on purpose.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { watchExitSignals } from "../../node/exit-signals.ts";
import { inBackground, swallow } from "../../runtime/error-log.ts";
import type { Reach } from "../../runtime/protocol.d.ts";
import { unfinishedWork } from "../../runtime/restore/hold.ts";
import type { LiveRecord } from "../../runtime/status/record.ts";
import { lastingOptions, piCommand, type Option } from "../api/command-line.ts";
import type { Core } from "../core.ts";
import { multiplexerOf, type Position, type ResumeRecord } from "../multiplexer/index.ts";
import { agentDir, expand, sessionFileOf } from "../storage/paths.ts";
import { exists } from "../user-files/index.ts";
import { removeEntry, writeEntry, type EntryContent, type LastWrite } from "./entry-file.ts";
import { entryFlags, flagChoices } from "./flags.ts";
import { processReach, readReach } from "./reach.ts";

export function registerRestore(pi: ExtensionAPI, core: Core): void {
  const { hold, reporter } = core;
  const { handover } = hold;
  const multiplexer = multiplexerOf(core);
  const wasInterrupted = watchExitSignals(core);
  /** The last write decides what is on disk. */
  const inTurn = (work: () => unknown) => reporter.homeGuard.whenItAnswers(work);
  /** `place` is where the pane was last found. */
  const kept = core.keep<LastWrite & { place?: Position; hasResumeRecord?: boolean }>(
    "restore",
    () => ({
      place: handover?.tmux ?? undefined,
    }),
  );
  /** Absent unless a session is open that is to be restored. */
  let session: ExtensionContext | undefined;
  let resumeRecord: ResumeRecord | undefined;
  let startedWith: Option[] | undefined;
  let reach: Promise<Reach> | undefined;
  let hasWorked = false;
  let isRunning = false;
  /** How many prompts were typed during the run, and wait in Pi's own queue. */
  let typed = 0;
  processReach(core);

  function entryFor(ctx: ExtensionContext, file: string, found?: Reach): EntryContent {
    const { cwd, model, thinkingLevel } = ctx;
    const options = startedWith ?? [];
    const flags = flagChoices([...options, ...(handover?.left_out ?? [])]);
    const { name, label, profile, launch } = reporter.record;
    const sessionDir = process.env.PI_CODING_AGENT_SESSION_DIR;
    return {
      v: 1,
      instance: core.id,
      session_file: file,
      cwd,
      name: name ?? label,
      agent_dir: agentDir(),
      session_dir: sessionDir ? expand(sessionDir) : null,
      command: piCommand(),
      ...entryFlags({ model, thinkingLevel, leftOut: handover?.left_out }, options),
      reach: found && { ...found, choices: { ...found.choices, ...flags } },
      unfinished: unfinishedWork(hold, reporter.record, isRunning, typed),
      restored_from: handover?.from,
      owner: profile?.role === "owner",
      launch,
      ...multiplexer.restorePlace?.(kept.place),
    };
  }

  async function write(entry: EntryContent): Promise<void> {
    await writeEntry(core.home, kept, entry, { hasWorked });
    // A Pi that only looks at a session has no entry, but has this record.
    kept.hasResumeRecord = resumeRecord !== undefined;
    await resumeRecord?.save(entry.cwd, entry.session_file);
  }

  async function remove(): Promise<void> {
    await removeEntry(kept, core.id);
    if (kept.hasResumeRecord) await resumeRecord?.remove();
    kept.hasResumeRecord = false;
  }

  /** Writes the entry, or removes an earlier session's if this one has no file to come back to. */
  async function writeOrRemove(): Promise<void> {
    const file = session && sessionFileOf(session);
    const isSaved = !!file && (file === kept.entry?.session_file || (await exists(file)));
    if (isSaved) startedWith ??= await lastingOptions();
    const found = await reach;
    // A held Pi leaves the entry as it was. So does one that a signal ends, for that aborts its run first.
    if (!session || hold.isHeld || wasInterrupted()) return;
    const entry = isSaved && entryFor(session, file, found);
    if (entry) await inTurn(() => write(entry));
    else if (kept.entry && kept.entry.session_file !== file) await inTurn(remove);
  }

  /** If that fails, as while the session's folder does not answer, the next save tries again. */
  const save = () => writeOrRemove().catch(swallow("restore entry"));
  // Pi awaits what a handler returns, and has no reason to wait for these.
  const saveMeanwhile = () => inBackground("restore entry", writeOrRemove());

  /** Saves now, and again when the multiplexer has said where this Pi is. Until then, the last known place stays. */
  function saveAndLocate(): void {
    saveMeanwhile();
    const locating = session && multiplexer.locate?.();
    const noteAndSave = (place: Position) => {
      kept.place = place;
      saveMeanwhile();
    };
    inBackground("pane", locating?.then(noteAndSave));
  }

  function readReachAgain(): void {
    if (session) reach = readReach(core, session);
  }

  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode === "tui" && !reporter.record.parent) session = ctx;
    resumeRecord = session && multiplexer.resumeRecord?.(session);
    readReachAgain();
    saveAndLocate();
  });
  pi.on("agent_start", () => {
    isRunning = true;
    hasWorked = true;
  });
  pi.on("input", ({ source, streamingBehavior }) => {
    if (source === "extension" || !streamingBehavior) return;
    typed += 1;
    saveMeanwhile();
  });
  pi.on("message_start", ({ message }) => {
    if (message.role === "user") typed = Math.max(0, typed - 1);
  });
  // The session's file appears between the first prompt and its answer.
  pi.on("before_provider_request", save);
  pi.on("turn_end", saveMeanwhile);
  pi.on("agent_settled", () => {
    isRunning = false;
    typed = 0;
    // The user may have logged in anew.
    readReachAgain();
    saveAndLocate();
  });
  core.daemon.onNotification("restore.moved", saveAndLocate);
  reporter.onChange((record, previous) => {
    const hasChanged = (key: keyof LiveRecord) => record[key] !== previous[key];
    const hasNewRole = record.profile?.role !== previous.profile?.role;
    if (hasChanged("name") || hasChanged("label")) saveAndLocate();
    else if (hasNewRole || hasChanged("launch") || hasChanged("queued")) saveMeanwhile();
  });
  pi.on("model_select", () => {
    readReachAgain();
    return save();
  });
  pi.on("thinking_level_select", save);
  pi.on("session_shutdown", async ({ reason }) => {
    if (!session) return;
    session = undefined;
    const isEndedOnPurpose = reason === "new" || (reason === "quit" && !wasInterrupted());
    // This also waits until what was being written is on disk.
    await inTurn(() => isEndedOnPurpose && remove()).catch(swallow("restore entry"));
  });
}
