// The user's own keys for Pi's actions.

import { keyText } from "@earendil-works/pi-coding-agent";
import { getKeybindings, type Keybinding } from "@earendil-works/pi-tui";

export function isKeyFor(data: string, action: Keybinding): boolean {
  return getKeybindings().matches(data, action);
}

/** Such as `Esc interrupts`, or nothing if the action has no key. */
export function keyHintFor(action: Keybinding, effect: string): string[] {
  const keys = keyText(action).replace("escape", "Esc");
  return keys ? [`${keys} ${effect}`] : [];
}
