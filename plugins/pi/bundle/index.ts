// The file that Pi loads. Pi compiles whatever an extension imports, which is slow, so the bundle is
// left to Node's own loader. Only an `import` here gets Pi's own copy of its packages, in every
// kind of Pi, so the bundle is handed those.

import { createRequire } from "node:module";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import * as typebox from "typebox";

type Bundle = (load: (name: string) => unknown, entryUrl: string) => agent.ExtensionFactory;

const PI_PACKAGES: Record<string, unknown> = {
  "@earendil-works/pi-coding-agent": agent,
  "@earendil-works/pi-tui": tui,
  typebox,
};

const nodeRequire = createRequire(import.meta.url);
const path = nodeRequire.resolve("./pictl.cjs");
// After an upgrade, /reload has to read the file again.
Reflect.deleteProperty(nodeRequire.cache, path);
const bundle = nodeRequire(path) as Bundle;

export default bundle((name): unknown => PI_PACKAGES[name] ?? nodeRequire(name), import.meta.url);
