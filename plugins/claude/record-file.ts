// The record on disk. A mod's file calls are asynchronous, so they are made one at a time.

import { takingTurns } from "../runtime/events/turns.ts";
import type { RecordFile } from "../runtime/host.ts";
import type { Engine } from "./api.d.ts";

export function recordFile(files: Engine["fs"], path: string, temporary: string): RecordFile {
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
  // A mod cannot set a file's time, so the heartbeat writes it again.
  async function touch(): Promise<boolean> {
    const wasSaved = savedText === text && (await files.exists(path));
    return (await save()) && !wasSaved;
  }

  return {
    // Of several writes that wait, only the latest reaches the disk.
    write(next) {
      text = next;
      return inTurn(() => savedText === text || save()).then(Boolean);
    },
    touch: () => inTurn(touch).then(Boolean),
    remove: () => inTurn(() => files.remove(path)),
  };
}
