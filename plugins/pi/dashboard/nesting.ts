// Puts an agent under its parent, and a viewer under the agent that it shows. It is pure.

import type { Instance } from "../../runtime/protocol.d.ts";

export interface NestedRow extends Instance {
  /** How many rows it is under. */
  depth?: number;
}

/** Moves each row to below the one that it belongs under, if that is listed. Otherwise the order stays. */
export function nest(rows: Instance[]): NestedRow[] {
  const below = Map.groupBy(rows, ({ viewing, parent }) => viewing ?? parent);
  const ids = new Set(rows.map(({ id }) => id));
  const nested = new Map<string, NestedRow>();
  const add = (row: Instance, depth: number) => {
    if (nested.has(row.id)) return;
    nested.set(row.id, { ...row, depth });
    for (const child of below.get(row.id) ?? []) add(child, depth + 1);
  };
  const tops = rows.filter(({ viewing, parent }) => !ids.has(viewing ?? parent ?? ""));
  // Rows that name each other are under no top row, and come last.
  for (const row of [...tops, ...rows]) add(row, 0);
  return [...nested.values()];
}
