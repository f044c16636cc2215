// The file that Pi loads. Pi compiles whatever an extension imports, which is slow, so the bundle is
// left to Node's own loader. Only Pi's `require` finds Pi's packages, so the bundle is given that.

import { createRequire } from "node:module";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";

type Bundle = (piRequire: NodeJS.Require, entryUrl: string) => ExtensionFactory;

const nodeRequire = createRequire(import.meta.url);
const path = nodeRequire.resolve("./pictl.cjs");
// After an upgrade, /reload has to read the file again.
Reflect.deleteProperty(nodeRequire.cache, path);

export default (nodeRequire(path) as Bundle)(require, import.meta.url);
