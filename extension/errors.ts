/** The `error` member of a JSON-RPC response. */
export interface WireError {
  code: number;
  message: string;
  data?: { kind?: string } & Record<string, unknown>;
}

const METHOD_NOT_FOUND = -32601;
const SERVER_ERROR = -32000;

/**
 * A failed request, in either direction. `kind` is the daemon's `data.kind`, or one of ours:
 * - `unavailable`, `too_large`: the request was never sent.
 * - `timeout`, `disconnected`: it may or may not have been carried out.
 */
export class RpcError extends Error {
  readonly kind: string;
  readonly data: Record<string, unknown>;

  constructor(kind: string, message: string, data: Record<string, unknown> = {}) {
    super(message);
    this.kind = kind;
    this.data = data;
  }
}

/** Use instead of `instanceof`: the connection outlives a reload, which makes the class anew. */
export function isRpcError(error: unknown): error is RpcError {
  return error instanceof Error && "kind" in error && "data" in error;
}

export function isKind(error: unknown, ...kinds: string[]): boolean {
  return isRpcError(error) && kinds.includes(error.kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function fromWire({ message, data }: WireError): RpcError {
  return new RpcError(data?.kind ?? "other", message, data);
}

export function toWire(error: unknown): WireError {
  const message = messageOf(error);
  const data = isRpcError(error) ? { ...error.data, kind: error.kind } : { kind: "other" };
  return {
    code: data.kind === "method_not_found" ? METHOD_NOT_FOUND : SERVER_ERROR,
    message,
    data,
  };
}
