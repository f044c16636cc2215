// Characters that could make a command look like another. It is pure.

/** What takes no room, or looks like a space and is none. */
const HIDDEN = /(?![\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Spells out each character that a reader would not see, as `<U+200B>`. A tab is `⇥`. */
export function revealHidden(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return character === "\t" ? "⇥" : `<U+${code.padStart(4, "0")}>`;
  });
}
