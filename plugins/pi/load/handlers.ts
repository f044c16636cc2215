// What holds for every event handler and command of ours.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt, logError } from "../../runtime/error-log.ts";
import { isStaleContext, messageOf } from "../../runtime/errors.ts";
import { notify } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { startOf } from "../private/agent-sessions.ts";
import { isLoaded, logUnsentMessages } from "../private/quirks.ts";

type Handler = (...args: never[]) => unknown;

/**
 * Any extension may replace the session while Pi is still giving out one of its events. Our handlers
 * of that session then end quietly, because the next load does their work. Any other error is logged,
 * and goes on to Pi.
 *
 * We replace it too, at `resources_discover`, and other extensions have no such guard. So our handlers
 * of that event wait until all of theirs have run.
 */
export function watchHandlers(pi: ExtensionAPI, core: Core): void {
  core.keep("crashes", () => process.on("uncaughtExceptionMonitor", logOwnCrash));

  function watched<H extends Handler>(place: string, handler: H): H {
    const fail = (error: unknown): unknown => {
      if (isStaleContext(error) && !isLoaded(pi)) return undefined;
      logError(place, error);
      throw error;
    };
    return ((...args) => {
      if (!isLoaded(pi)) return undefined;
      try {
        const result = handler(...args);
        return result instanceof Promise ? result.catch(fail) : result;
      } catch (error) {
        return fail(error);
      }
    }) as H;
  }

  const on = pi.on.bind(pi) as (event: string, handler: Handler) => () => void;
  const registerCommand = pi.registerCommand.bind(pi);
  pi.on = (event: string, handler: Handler) => {
    const own = watched(event, handler);
    return on(event, event === "resources_discover" ? watched(event, atEndOfStart(own)) : own);
  };
  pi.registerCommand = (name, options) =>
    registerCommand(name, { ...options, handler: watched(`/${name}`, options.handler) });

  pi.on("session_start", (_event, ctx) => logUnsentMessages(ctx));
}

function atEndOfStart(handler: Handler): Handler {
  return (event: object, ctx: ExtensionContext) => {
    const handle = () => (handler as (...args: unknown[]) => unknown)(event, ctx);
    const start = startOf(ctx);
    if (!start) return handle();
    start.lastSteps.push(async () => {
      try {
        await handle();
      } catch (error) {
        attempt("notice", () => notify(ctx, messageOf(error), "error"));
      }
    });
    return undefined;
  };
}

function logOwnCrash(error: unknown): void {
  if (error instanceof Error && error.stack?.includes("pictl.cjs")) logError("crash", error);
}
