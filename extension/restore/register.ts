import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { watchSignals } from "../pi/exit-signals.ts";
import { Memory } from "./writer.ts";

/** Keeps an interactive Pi's restore entry true until the Pi is quit on purpose. */
export function registerRestore(pi: ExtensionAPI, core: Core): void {
  const wasInterrupted = watchSignals(core);
  let memory: Memory | undefined;
  const save = () => memory?.save();
  const locate = () => memory?.locate();

  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode !== "tui" || core.reporter.record.parent) return;
    memory = new Memory(core, ctx);
    save();
    locate();
  });
  // The session's file appears between the first prompt and its answer.
  pi.on("before_provider_request", save);
  pi.on("turn_end", save);
  pi.on("agent_settled", locate);
  core.daemon.onNotification("restore.moved", locate);
  core.reporter.onChange((now, before) => {
    if (now.name !== before.name || now.label !== before.label) locate();
    else if (now.profile?.role !== before.profile?.role) save();
  });

  // The session file has these, and a flag would overrule it.
  pi.on("model_select", ({ source }) => {
    if (source !== "restore") memory?.drop("--model", "--provider");
  });
  pi.on("thinking_level_select", () => memory?.drop("--thinking"));

  pi.on("session_shutdown", ({ reason }) => {
    const isOver = reason === "new" || (reason === "quit" && !wasInterrupted());
    memory?.close(isOver);
    memory = undefined;
  });
}
