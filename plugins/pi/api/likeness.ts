// Finds what a filter has made of a text. It is pure.

/**
 * Returns a function that gives the one of `texts` that is most like a text, with the share of
 * their words that the two have in common. Of equals, the last is taken.
 */
export function closestAmong(texts: string[]): (text: string) => { text: string; share: number } {
  const candidates = texts.map((text) => ({ text, words: wordsIn(text) }));
  return (wanted) => {
    const wantedWords = wordsIn(wanted);
    let best = { text: "", share: 0 };
    for (const { text, words } of candidates) {
      const common = [...wantedWords].filter((word) => words.has(word));
      const share = (2 * common.length) / (words.size + wantedWords.size);
      if (share >= best.share) best = { text, share };
    }
    return best;
  };
}

function wordsIn(text: string): Set<string> {
  // Some scripts put no space between words.
  return new Set(text.match(/\p{Ideographic}|[^\p{Ideographic}\p{P}\s]+/gu) ?? [text]);
}
