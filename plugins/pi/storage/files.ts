// Reading and writing small files of our own. The user's are left to `user-files/`.

import { readFileSync } from "node:fs";
import { mkdir, open, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { parseJson } from "../../runtime/text/json.ts";

/** Gives nothing if the file is missing or is not JSON. The caller checks the fields it uses. */
export function readJson(path: string): Promise<unknown> {
  return readFile(path, "utf8").then(parse, () => undefined);
}

/** The same, for what is read while Pi loads us. */
export function readJsonSync(path: string | URL): unknown {
  try {
    return parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

function parse(text: string): unknown {
  return parseJson(text.replace(/^\uFEFF/, "")) ?? undefined;
}

/** Writes the file whole or not at all, even if the power is cut. */
export async function replaceFile(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(`${path}.tmp`, text, { mode: 0o600, flush: true });
  await rename(`${path}.tmp`, path);
  await syncFolder(dirname(path));
}

/** Makes a rename or a removal in `folder` survive a power cut. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
