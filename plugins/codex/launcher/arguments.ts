// Shares the user's arguments out between Codex's terminal and its server. It is pure.

import { parseArgs } from "node:util";

const OPTIONS = {
  config: { type: "string", short: "c" },
  enable: { type: "string" },
  disable: { type: "string" },
  cd: { type: "string", short: "C" },
  sandbox: { type: "string", short: "s" },
  "ask-for-approval": { type: "string", short: "a" },
  model: { type: "string", short: "m" },
  image: { type: "string", short: "i" },
} as const;
const FOR_SERVER_TOO = ["config", "enable", "disable"];
const SETTING = /^(sandbox_mode|approval_policy) *= *["']?([\w-]+)["']?$/;
const UNRESTRICTED = { sandbox: "danger-full-access", approvalPolicy: "never" };

/** From the narrowest to the widest. */
const ORDERS = {
  sandbox: ["read-only", "workspace-write", "danger-full-access"],
  approvalPolicy: ["untrusted", "on-request", "never"],
};

export type Permissions = Partial<Record<keyof typeof ORDERS, string>>;

export interface Shares {
  terminal: string[];
  server: string[];
  /** The permissions for the conversation that is resumed. A terminal with `--remote` would refuse their flags. */
  onResume: Permissions;
}

export function shareOut(args: string[], folder: string): Shares {
  const { tokens, positionals } = parseArgs({
    args,
    options: OPTIONS,
    strict: false,
    tokens: true,
  });
  const isResuming = positionals[0] === "resume" || positionals[0] === "fork";
  const shares: Shares = { terminal: [], server: [], onResume: {} };
  let cd = folder;
  for (const [at, token] of tokens.entries()) {
    const words = args.slice(token.index, tokens[at + 1]?.index);
    const { name = "", value: given = "" } = token.kind === "option" ? token : {};
    // Codex takes `-s=VALUE` too.
    const value = words.length === 1 ? given.replace(/^=/, "") : given;
    const permissions = isResuming ? permissionsOf(name, value) : undefined;
    if (FOR_SERVER_TOO.includes(name)) shares.server.push(...words);
    if (name === "cd") cd = value.startsWith("/") ? value : `${folder}/${value}`;
    else if (permissions) Object.assign(shares.onResume, permissions);
    else shares.terminal.push(...words);
  }
  // Without a folder, such a terminal does not ask whether to trust it.
  shares.terminal.unshift(`--cd=${cd}`);
  return shares;
}

/** Those of `given` that allow less than the terminal has `asked` for. */
export function narrowerThan(asked: Permissions, given: Permissions): Permissions {
  const narrower = Object.entries(given).filter(([key, value]) => {
    const order = ORDERS[key as keyof Permissions];
    return order.indexOf(value) < order.indexOf(asked[key as keyof Permissions] ?? "");
  });
  return Object.fromEntries(narrower);
}

function permissionsOf(name: string, value: string): Permissions | undefined {
  const [, key = name, word = value] = (name === "config" && SETTING.exec(value)) || [];
  if (key === "sandbox" || key === "sandbox_mode") return { sandbox: word };
  if (key === "ask-for-approval" || key === "approval_policy") return { approvalPolicy: word };
  const liftsAll = name === "yolo" || name === "dangerously-bypass-approvals-and-sandbox";
  return liftsAll ? UNRESTRICTED : undefined;
}
