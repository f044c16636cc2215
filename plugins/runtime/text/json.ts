/** Returns nothing for text that is not JSON. The caller checks the fields that it uses. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
