import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { messageOf, RpcError } from "../errors.ts";
import type { ChangeCounter } from "./counter.ts";

const READING_TOOLS = ["read", "grep", "find", "ls"];

/** Keeps the record's `changes` up to date. Outside a repository, nothing more is loaded. */
export function registerChanges(pi: ExtensionAPI, core: Core): void {
  let loaded: Promise<ChangeCounter> | undefined;
  let isStopped = false;

  function counter(): Promise<ChangeCounter> {
    const { cwd } = core.reporter.record;
    loaded ??= import("./counter.ts").then(
      ({ ChangeCounter }) => new ChangeCounter(core, cwd, () => isStopped),
    );
    return loaded;
  }

  function recount(): void {
    const { repo, mode } = core.reporter.record;
    // Nobody sees the row of a `-p` run for long, and git would hold up its exit.
    if (!repo || mode === "print" || mode === "json") {
      core.reporter.update({ changes: undefined });
      return;
    }
    counter()
      .then((changes) => changes.recount())
      .catch(() => undefined);
  }

  core.daemon.onRequest("link.base", async () => {
    try {
      const base = await (await counter()).base();
      // Someone else may have changed the files, and the row should agree with the diff.
      recount();
      return base;
    } catch (error) {
      const { cwd } = core.reporter.record;
      throw new RpcError("refused", `git finds nothing to compare in ${cwd}: ${messageOf(error)}`);
    }
  });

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
