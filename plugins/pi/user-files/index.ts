// Looks at the user's files and folders, any of which may be on a mount that hangs.
//
// Another process has to do it. A synchronous call would freeze Pi. An asynchronous one would take
// one of the four threads that Pi needs for its own files, and Node cannot exit until it returns.
//
// Every path must be absolute. Unless it says otherwise, a function rejects if it gets no answer.

import { resolve } from "node:path";
import { swallow } from "../../runtime/error-log.ts";
import { askShell } from "./shell.ts";

const MAX_LINE_BYTES = 4096;

export async function exists(path: string): Promise<boolean> {
  return (await firstThatExists([path])) !== undefined;
}

/** The paths after that one are not touched. */
export async function firstThatExists(paths: string[]): Promise<string | undefined> {
  const script = `for path do if [ -e "$path" ]; then printf %s "$path"; break; fi; done`;
  return (await askShell(script, ...paths)) || undefined;
}

export async function isFolder(path: string): Promise<boolean> {
  return (await askShell(`[ -d "$1" ] && echo yes`, path)) !== "";
}

/** Anything but an ordinary file has no bytes. */
export async function sizeOf(path: string): Promise<number> {
  return Number(await askShell(`[ -f "$1" ] && wc -c <"$1"`, path));
}

/** Anything but an ordinary file reads as empty. */
export async function firstLineOf(path: string): Promise<string> {
  const script = `line=; [ -f "$1" ] && IFS= read -r line <"$1"; printf %.${MAX_LINE_BYTES}s "$line"`;
  return (await askShell(script, path)).trimEnd();
}

/** Resolves links. A path whose folder is missing or gives no answer is only made absolute. */
export async function realPath(path: string): Promise<string> {
  const script = `
    if [ -L "$1" ]; then readlink -f "$1"
    elif cd -P "\${1%/*}/"; then printf '%s\\n' "\${PWD%/}/\${1##*/}"; cd /
    fi`;
  const absolute = resolve(path);
  const line = await askShell(script, absolute).catch(swallow("path"));
  return line?.slice(0, -1) || absolute;
}
