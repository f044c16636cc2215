// Which release this code is, and where the `pictl` that belongs with it is.

import { createRequire } from "node:module";
import { attempt } from "../../runtime/error-log.ts";
import { readJsonSync } from "../storage/files.ts";

export interface Install {
  /** Absent when Pi loads the extension from a checkout. */
  version?: string;
  /** The program to run as `pictl`. */
  pictl: string;
}

/** What is run when nothing says where the program is. */
export const ON_PATH = "pictl";

/** The npm package that has the programs for this machine. */
export const PLATFORM_PACKAGE = `pictl-${process.platform}-${process.arch}`;

/** `pictl setup` notes both beside this code. The npm package notes only the version. */
export function readInstall(): Install {
  const manifest = readJsonSync(new URL("install.json", import.meta.url)) ?? {};
  const { version, pictl } = manifest as { version?: unknown; pictl?: unknown };
  if (typeof version !== "string") return { pictl: ON_PATH };
  return { version, pictl: typeof pictl === "string" ? pictl : packagedProgram() };
}

function packagedProgram(): string {
  const resolve = () => createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/bin/pictl`);
  return attempt("install", resolve) ?? ON_PATH;
}
