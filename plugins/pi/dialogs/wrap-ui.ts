// Sees every extension's dialogs, by wrapping the functions of `ctx.ui`, which they all share.
//
// Each wrapper passes its arguments and its result on. That `ctx.ui` is shared is not documented:
// where it is not so, a dialog is known only by Pi's event.

import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { NO, YES } from "../../runtime/status/dialogs.ts";
import { resolverOf } from "../private/components.ts";
import { replace } from "../private/misfits.ts";
import type { DialogDetails, PiDialog } from "./dialog.ts";
import type { DialogTracker } from "./tracker.ts";

type Ui = Pick<ExtensionUIContext, "confirm" | "select" | "input" | "editor" | "custom">;
type TrustUi = Pick<Ui, "confirm" | "select" | "input">;
type Reply = string | undefined;

const wrapped = new WeakSet<object>();

export function wrapUi(ui: Ui, tracker: DialogTracker, hasTerminal: boolean): void {
  if (wrapped.has(ui)) return;
  wrapped.add(ui);
  const { confirm, select, input, editor, custom } = ui;
  const wrappers: Ui = {
    confirm(title, message, options) {
      const details: DialogDetails = { kind: "confirm", title, message, options: [YES, NO] };
      return ask(
        tracker,
        details,
        options,
        (own) => confirm(title, message, own),
        (reply) => reply === YES,
      );
    },
    select(title, choices, options) {
      const details: DialogDetails = { kind: "select", title, options: choices };
      return ask(tracker, details, options, (own) => select(title, choices, own), asGiven);
    },
    input(title, placeholder, options) {
      const details: DialogDetails = { kind: "input", title, message: placeholder };
      return ask(tracker, details, options, (own) => input(title, placeholder, own), asGiven);
    },
    editor(title, prefill) {
      return askForText(
        tracker,
        { kind: "editor", title, prefill },
        () => editor(title, prefill),
        hasTerminal,
      );
    },
    // Without a terminal, Pi shows no custom dialog.
    custom: hasTerminal ? wrapCustom(custom, tracker) : custom,
  };
  replace("ctx.ui", ui, wrappers);
}

/** Pi puts its trust question with the very `ui` that it gives to `project_trust` handlers. */
export function wrapTrustUi(ui: TrustUi, tracker: DialogTracker): void {
  const wrap =
    <Rest extends unknown[], Result>(show: (title: string, ...rest: Rest) => Promise<Result>) =>
    (title: string, ...rest: Rest) =>
      whileOpen(tracker, tracker.add({ kind: "trust", title }), show(title, ...rest));
  const wrappers: TrustUi = {
    confirm: wrap(ui.confirm),
    select: wrap(ui.select),
    input: wrap(ui.input),
  };
  replace("ctx.ui", ui, wrappers);
}

function asGiven(reply: Reply): Reply {
  return reply;
}

/** An answer from outside closes the dialog with an abort signal, and takes the place of its result. */
async function ask<Result>(
  tracker: DialogTracker,
  details: DialogDetails,
  options: ExtensionUIDialogOptions | undefined,
  show: (options: ExtensionUIDialogOptions) => Promise<Result>,
  toResult: (reply: Reply) => Result,
): Promise<Result> {
  const answered = new AbortController();
  const signal = options?.signal
    ? AbortSignal.any([options.signal, answered.signal])
    : answered.signal;
  let outsideReply: Reply;
  const shown = show({ ...options, signal });
  const dialog = tracker.add({
    ...details,
    component: tracker.focused,
    resolve(reply) {
      outsideReply = reply;
      answered.abort();
    },
  });
  const result = await whileOpen(tracker, dialog, shown);
  return answered.signal.aborted ? toResult(outsideReply) : result;
}

/** An editor dialog takes no abort signal. An RPC host's stays open, and its late answer is dropped. */
function askForText(
  tracker: DialogTracker,
  details: DialogDetails,
  show: () => Promise<Reply>,
  hasTerminal: boolean,
): Promise<Reply> {
  const outside = Promise.withResolvers<Reply>();
  const shown = show();
  const component = tracker.focused;
  const resolve = hasTerminal ? resolverOf(component) : outside.resolve;
  return whileOpen(
    tracker,
    tracker.add({ ...details, component, resolve }),
    Promise.race([shown, outside.promise]),
  );
}

function wrapCustom(custom: Ui["custom"], tracker: DialogTracker): Ui["custom"] {
  return (factory, options) => {
    const dialog: PiDialog = tracker.add({ kind: "custom", waitsWithoutKeyboard: () => false });
    const { overlay = false, overlayOptions, blocked } = options ?? {};
    const isSidebar = typeof overlayOptions === "object" && overlayOptions.nonCapturing === true;
    // An overlay that was put aside still counts if a tool call, or its own word, says that it is awaited.
    const isAwaited = () => Boolean(blocked) || dialog.calls().length > 0;

    const watchedFactory: typeof factory = async (tui, theme, keybindings, done) => {
      const close: typeof done = (result) => {
        done(result);
        // This must be known at once, or a key that follows could reach a dialog that has closed.
        tracker.remove(dialog);
      };
      const component = await factory(tui, theme, keybindings, close);
      dialog.component = component;
      // Pi shows it a moment after this returns.
      setImmediate(() => {
        const hasHadKeyboard = tracker.focused === component;
        dialog.waitsWithoutKeyboard = () =>
          !overlay || (hasHadKeyboard && !isSidebar && isAwaited());
        tracker.refresh();
      });
      return component;
    };
    return whileOpen(tracker, dialog, custom(watchedFactory, options));
  };
}

function whileOpen<Result>(
  tracker: DialogTracker,
  dialog: PiDialog,
  shown: Promise<Result>,
): Promise<Result> {
  // A dialog that closes at once, as with a signal that was aborted before, is never reported.
  setImmediate(() => tracker.refresh());
  return shown.finally(() => tracker.remove(dialog));
}
