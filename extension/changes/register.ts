import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { ChangeCounter } from "./counter.ts";

const READING_TOOLS = ["read", "grep", "find", "ls"];

/** Keeps the record's `changes` up to date. Outside a repository, nothing more is loaded. */
export function registerChanges(pi: ExtensionAPI, core: Core): void {
  let loaded: Promise<ChangeCounter> | undefined;
  let isStopped = false;

  function recount(): void {
    const { repo, mode, cwd } = core.reporter.record;
    // Nobody sees the row of a `-p` run for long, and git would hold up its exit.
    if (!repo || mode === "print" || mode === "json") {
      core.reporter.update({ changes: undefined });
      return;
    }
    loaded ??= import("./counter.ts").then(
      ({ ChangeCounter }) => new ChangeCounter(core, cwd, () => isStopped),
    );
    loaded.then((counter) => counter.recount()).catch(() => undefined);
  }

  pi.on("session_start", recount);
  pi.on("agent_settled", recount);
  pi.on("tool_execution_end", ({ toolName }) => {
    if (!READING_TOOLS.includes(toolName)) recount();
  });
  core.reporter.onChange((record, previous) => {
    const hasNewBase =
      record.branch !== previous.branch || record.launch?.base !== previous.launch?.base;
    if (loaded && !isStopped && hasNewBase) recount();
  });
  pi.on("session_shutdown", () => {
    isStopped = true;
  });
}
