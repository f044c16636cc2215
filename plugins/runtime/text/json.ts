/** Returns nothing for text that is not JSON. The caller checks the fields that it uses. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** The first `message` of some JSON, which may be cut off or have text before it. */
export function messageIn(text: string): string | undefined {
  return /"message":\s*"((?:[^"\\]|\\.)+)"/s.exec(text)?.[1]?.replaceAll('\\"', '"');
}
