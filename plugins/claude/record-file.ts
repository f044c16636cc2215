// The record on disk. A mod's file calls are asynchronous, so they are made one at a time.

import { swallow } from "../runtime/error-log.ts";
import type { RecordFile } from "../runtime/host.ts";

export interface Files {
  exists(path: string): Promise<boolean>;
  writeFile(path: string, text: string): Promise<void>;
  renameFile(from: string, to: string): Promise<void>;
  removeFile(path: string): Promise<void>;
}

export function recordFile(files: Files, path: string, temporary: string): RecordFile {
  let text = "";
  /** What the file is known to hold. */
  let savedText: string | undefined;
  let lastOperation = Promise.resolve(false);

  async function save(): Promise<boolean> {
    const saving = text;
    await files.writeFile(temporary, saving);
    await files.renameFile(temporary, path);
    savedText = saving;
    return true;
  }

  function inTurn(operation: () => Promise<boolean>): Promise<boolean> {
    lastOperation = lastOperation.then(operation).catch(swallow("record")).then(Boolean);
    return lastOperation;
  }

  return {
    // Of several writes that wait, only the latest reaches the disk.
    write(next) {
      text = next;
      return inTurn(async () => savedText === text || save());
    },
    // A mod cannot set a file's time, so the heartbeat writes it again.
    touch: () =>
      inTurn(async () => {
        const wasSaved = savedText === text && (await files.exists(path));
        return (await save()) && !wasSaved;
      }),
    remove: () => inTurn(() => files.removeFile(path).then(() => true)),
  };
}
