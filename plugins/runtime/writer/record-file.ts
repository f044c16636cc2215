// The record on disk, for an agent whose screen must not wait for it. The calls are made one at a time.

import { takingTurns } from "../events/turns.ts";
import type { RecordFile } from "../host.ts";

export interface Files {
  write(path: string, text: string): Promise<unknown>;
  rename(from: string, to: string): Promise<unknown>;
  remove(path: string): Promise<unknown>;
  exists(path: string): Promise<boolean>;
  /** Sets a file's times. Without it, the heartbeat writes the file again. */
  touch?(path: string): Promise<unknown>;
}

export function recordFile(files: Files, path: string, temporary: string): RecordFile {
  const inTurn = takingTurns("record");
  let text = "";
  /** What the file is known to hold. */
  let savedText: string | undefined;

  async function save(): Promise<boolean> {
    const saving = text;
    await files.write(temporary, saving);
    await files.rename(temporary, path);
    savedText = saving;
    return true;
  }
  async function touch(): Promise<boolean> {
    const wasSaved = savedText === text && (await files.exists(path));
    await (wasSaved && files.touch ? files.touch(path) : save());
    return !wasSaved;
  }

  return {
    // Of several writes that wait, only the latest reaches the disk.
    write(next) {
      text = next;
      return inTurn(() => savedText === text || save()).then(Boolean);
    },
    touch: () => inTurn(touch).then(Boolean),
    remove(keptAs) {
      const remove = () => files.remove(path);
      return inTurn(keptAs ? () => files.rename(path, keptAs).catch(remove) : remove);
    },
  };
}
