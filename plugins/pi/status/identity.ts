// The part of a record that is fixed for the life of the process.

import { readFileSync, readlinkSync } from "node:fs";
import { nodeHost } from "../../node/host.ts";
import { attempt } from "../../runtime/error-log.ts";
import type { Handover } from "../../runtime/protocol.d.ts";
import type { LiveRecord } from "../../runtime/status/record.ts";
import { parseJson } from "../../runtime/text/json.ts";
import { placeFromEnvironment, placeKey, type Place } from "../multiplexer/index.ts";

export type Identity = Place &
  Pick<
    LiveRecord,
    "v" | "id" | "pid" | "started_at" | "parent" | "boot_id" | "start_ticks" | "pid_ns"
  >;

/** Whoever starts a Pi may choose its id with this variable. */
export const ID_VARIABLE = "PICTL_ID";

/** Call once: it also marks the environment, so that any Pi started from here knows its parent. */
export function identify(env: NodeJS.ProcessEnv = process.env): Identity {
  const id = env[ID_VARIABLE] ?? crypto.randomUUID();
  Reflect.deleteProperty(env, ID_VARIABLE);
  const parent = inheritedParent(env);
  env.PICTL_PARENT = `${id} ${placeKey(env)}`;
  return {
    v: 1,
    id,
    pid: process.pid,
    started_at: nodeHost.startedAt,
    ...placeFromEnvironment(env),
    parent,
    // In a sandbox without /proc, the daemon compares times instead.
    ...attempt("identity", kernelIdentity),
  };
}

/**
 * The process tree cannot say this, as a backgrounded child is reparented. The place is compared
 * because a multiplexer that a Pi starts hands the variable to panes that are nobody's children.
 */
function inheritedParent(env: NodeJS.ProcessEnv): string | undefined {
  const [, id, parentPlace] = /^(\S+) (.*)$/s.exec(env.PICTL_PARENT ?? "") ?? [];
  return parentPlace === placeKey(env) ? id : undefined;
}

/** Lets the daemon tell this process from a later one with its pid, whatever the clock does. */
function kernelIdentity(): Partial<Identity> {
  if (process.platform !== "linux") return {};
  const stat = readFileSync("/proc/self/stat", "utf8");
  // The start time is field 22; field 2, the name, may itself hold spaces and brackets.
  const fromThirdField = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    boot_id: readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(),
    start_ticks: Number(fromThirdField[22 - 3]),
    pid_ns: readlinkSync("/proc/self/ns/pid"),
  };
}

/** What `pictl restore` tells its Pi. The variable is removed, so that no Pi started from here has it too. */
export function takeHandover(): Handover | undefined {
  const text = process.env.PICTL_RESTORED ?? "{}";
  delete process.env.PICTL_RESTORED;
  const handover = parseJson(text) as Partial<Handover> | undefined;
  const isWhole = Array.isArray(handover?.left_out) && Array.isArray(handover.dropped);
  return isWhole ? (handover as Handover) : undefined;
}
