// This folder has every reach into what Pi does not publish, and which a release may therefore change.
//
// A part that no longer fits is left alone, and only what rests on it is lost. It is noted here, for
// the record and so for `pictl doctor`.

/** The part's name, and what is lost without it. */
const LOSSES = {
  AgentSession:
    "other extensions' agents and changes of session, typed commands and the end of a start go unseen",
  "session.agent":
    "sessions get no label, handoffs no transcript, and windows no main conversation",
  "session.extensionRunner":
    "a question may show the wrong command, and pictl calls no model itself",
  "session.resourceLoader":
    "every other extension counts as a privacy filter, pi-rex goes unseen, and spawn takes no branch",
  "ctx.ui": "dialogs are answered only in their pane",
  "dialog components": "some dialogs are answered only in their pane",
  "editor callbacks": "quitting does not ask about background agents",
  getFocusedComponent: "Pi's own screens go unseen, and custom dialogs may too",
  "modelRegistry.runtime": "background agents cannot use --api-key",
  systemPromptOptions: "the model is not told of its profile, or of Rex",
};

export type PrivatePart = keyof typeof LOSSES;

let misfits: Record<string, string> | undefined;
let listener: ((all: typeof misfits) => void) | undefined;

/** Sets the one listener, and calls it at once. */
export function onMisfits(next: NonNullable<typeof listener>): void {
  listener = next;
  next(misfits);
}

/** Returns `isSo`, and notes `part` unless it is. */
export function fits(part: PrivatePart, isSo: boolean): boolean {
  if (isSo) return true;
  misfits = { ...misfits, [part]: LOSSES[part] };
  listener?.(misfits);
  return false;
}

export function hasMethods(part: PrivatePart, object: unknown, ...names: string[]): boolean {
  const methods = (object ?? {}) as Record<string, unknown>;
  return fits(
    part,
    names.every((name) => typeof methods[name] === "function"),
  );
}

/** Puts `wrappers` in place of an object's own methods, unless it no longer lets them be replaced. */
export function replace<T extends object>(
  part: PrivatePart,
  object: T,
  wrappers: Partial<T>,
): void {
  fits(
    part,
    Object.entries(wrappers).every(([name, wrapper]) => Reflect.set(object, name, wrapper)),
  );
}
