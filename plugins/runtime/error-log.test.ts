import assert from "node:assert/strict";
import { test } from "node:test";
import { ErrorLog, errors, MAX_ERRORS, swallow, withoutMessage } from "./error-log.ts";
import { outsideError, RpcError } from "./errors.ts";

test("the log has an error's kind and place, and none of its message", () => {
  const { kind, frames } = withoutMessage(new TypeError("hunter2\n    at hunter2 (/x.ts:1:1)"));
  assert.equal(kind, "TypeError");
  assert.match(frames[0] ?? "", /^at .*error-log\.test\.ts/);
  assert.doesNotMatch(frames.join(), /hunter2/);
  assert.doesNotMatch(JSON.stringify(withoutMessage("hunter2")), /hunter2/);
});

test("each distinct error waits for the daemon and is sent once, up to a limit", () => {
  const log = new ErrorLog();
  const sent: string[] = [];
  for (let at = 0; at < 4 * MAX_ERRORS; at++) {
    log.add({ place: `${at >> 1}`, kind: "Error", frames: [] });
  }
  log.send = ({ place }) => sent.push(place) > 0;
  log.flush();
  log.flush();
  assert.deepEqual(
    sent,
    Array.from({ length: MAX_ERRORS }, (_, at) => `${at}`),
  );
});

test("only a fault of the plugin's own is also written at once", () => {
  errors.log = new ErrorLog();
  const sent: unknown[] = [];
  const written: string[] = [];
  errors.log.send = ({ place, cause }) => sent.push([place, cause]) > 0;
  errors.log.write = ({ place }) => written.push(place);
  swallow("disk")(outsideError("ENOSPC", "full"));
  swallow("request")(new RpcError("timeout", "late"));
  swallow("bug")(Object.assign(new TypeError("wrong"), { code: "ERR_INVALID_ARG_TYPE" }));
  assert.deepEqual(sent, [
    ["disk", "ENOSPC"],
    ["request", "timeout"],
    ["bug", undefined],
  ]);
  assert.deepEqual(written, ["bug"]);
});
