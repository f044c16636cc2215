// An overlay that Pi does not count as a dialog, and that gives way safely to a real one.
//
// `ctx.ui.custom` would make this Pi `waiting/dialog`, and hide any dialog that opened meanwhile.
// With either kind, a later dialog takes the keyboard while the overlay is still drawn over it.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Component, OverlayOptions, TUI } from "@earendil-works/pi-tui";

/** How long the keyboard must be still before a dialog that displaced us gets a key. */
const QUIET_MS = 500;

const ownOverlays = new WeakSet<Component>();

export interface Overlay {
  close(): void;
}

/** Pi hands its screen only to the factories of components. */
export function screenOf(ctx: ExtensionContext): TUI {
  let screen: TUI | undefined;
  ctx.ui.setWidget("pictl.overlay", (tui) => {
    screen = tui;
    return { render: () => [], invalidate: () => undefined };
  });
  ctx.ui.setWidget("pictl.overlay", undefined);
  if (!screen) throw new Error("this Pi has no screen to draw on");
  return screen;
}

export function isOwnOverlay(component: Component): boolean {
  return ownOverlays.has(component);
}

/** `onClose` is called once, whatever closed it. */
export function showOverlay(
  pi: ExtensionAPI,
  tui: TUI,
  content: Component,
  options: OverlayOptions,
  onClose: () => void,
): Overlay {
  let isOpen = true;
  let quietTimer: NodeJS.Timeout | undefined;

  const component: Component = {
    capturesViewportInput: true,
    handleInput: (data) => content.handleInput?.(data),
    invalidate: () => content.invalidate(),
    render(width) {
      if (handle.isFocused()) return content.render(width);
      // The focus tells at once. `ui_prompt_start` waits for other extensions' handlers.
      queueMicrotask(closeForDialog);
      return [];
    },
  };
  ownOverlays.add(component);
  const handle = tui.showOverlay(component, options);
  const stopGuarding = tui.addInputListener(() => {
    if (!handle.isFocused()) closeForDialog();
    quietTimer?.refresh();
    return quietTimer && { consume: true };
  });
  const stopAwaitingShutdown = pi.on("session_shutdown", close);

  function hide(): void {
    isOpen = false;
    handle.hide();
    stopAwaitingShutdown();
    onClose();
  }

  function closeForDialog(): void {
    if (!isOpen) return;
    quietTimer = setTimeout(stopGuarding, QUIET_MS).unref();
    hide();
  }

  function close(): void {
    if (!isOpen) return;
    stopGuarding();
    hide();
  }

  return { close };
}
