import { swallow } from "../error-log.ts";
import type { Awaitable } from "../host.ts";

/** Returns a function that runs each operation after those before it. A failure is logged, and gives nothing. */
export function takingTurns(place: string) {
  let last: Promise<unknown> = Promise.resolve();
  return <T>(operation: () => Awaitable<T>): Promise<T | undefined> => {
    const result = last.then(operation).catch(swallow(place));
    last = result;
    return result;
  };
}
