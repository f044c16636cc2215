import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";

export function registerDashboard(_pi: ExtensionAPI, _core: Core): void {}
