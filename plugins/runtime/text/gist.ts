// What a row says of an answer: the question that it ends with, or else how it begins. It is pure.

interface Block {
  kind: "prose" | "list" | "heading" | "code";
  /** A list has one for each item. */
  lines: string[];
}

/** No more than this of a line is looked at, at its start or at its end. */
const MAX_LINE_LENGTH = 2000;
const ITEM = /^\s*(?:[-*+•]|\d{1,9}[.)]|\(?[A-Da-d]\))\s+|^(?=\**Option \w\b)/;
const FENCE = /^[\s>]*(?:[-*+] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^(?:#{1,6} |\*\*[^*]*[^*.!]\*\*:?$)/;
/** A table's row, JSON, a tag, a shell's prompt, a statement, or nothing but a code span. */
const CODE = /^(?:[|{}<]|\[(?:$|[{"\d])|\$ |`[^`]*`$)|[{};]$/;
const QUESTION =
  /[?？؟][*_")]*$|^(?:please )?(?:let me know|tell me) (?:which|whether|what|how)\b/i;
/** A question that the list after it completes. */
const OFFER = /^\W*(?:would you|do you want|want me to|should I|shall I)\b.*:\**$/i;
/** A model also asks itself questions, and goes on to answer them. Those name nobody. */
const TO_THE_READER = /\b(?:I|me|we|you|your)\b|^\W*(?:which|should|shall|ok|okay|proceed)\b/i;
const COURTESY =
  /^(?:(?:please |just )?let me know if|feel free|(?:I )?hope (?:this|that)|happy to|(?:perfect|great|excellent|sure)!|(?:is there |(?:do you )?need )?anything else\b)/i;

/** Returns nothing for an answer that is only code. */
export function gistOf(answer: string): string | undefined {
  const blocks = blocksOf(answer);
  const gist = closingQuestions(blocks) || opening(blocks);
  return gist && withoutMarks(gist);
}

/** The options, or the command that is asked about, may come after the question, and a remark after those. */
function closingQuestions(blocks: Block[]): string {
  const said = blocks.filter((block) => sentencesOf(block).length > 0);
  const leadBefore = (end: number) =>
    said.findLastIndex((block, at) => at < end && (block.kind === "prose" || isQuestion(block)));
  const last = leadBefore(said.length);
  const isRemark = ["list", "code"].includes(said[last - 1]?.kind ?? "");
  const ending = said.slice(Math.max(0, isRemark ? leadBefore(last) : last));
  const sentences = ending.filter(({ kind }) => kind !== "code").flatMap(sentencesOf);
  const offerAt = sentences.findIndex((sentence) => OFFER.test(sentence));
  if (offerAt >= 0) return [sentences[offerAt], sentences.slice(offerAt + 1).join(" · ")].join(" ");
  // No answer follows a question from here on: options at most.
  const final = ending
    .filter((block) => block.kind === "prose")
    .flatMap(sentencesOf)
    .at(-1);
  const finalAt = sentences.findLastIndex((sentence) => sentence === final);
  const isAsked = (sentence: string, at: number) =>
    QUESTION.test(sentence) && (TO_THE_READER.test(sentence) || at >= finalAt);
  return sentences.filter(isAsked).join(" ");
}

/** As when a question in bold stands above its options. */
function isQuestion({ kind, lines: [first = ""] }: Block): boolean {
  return kind === "heading" && QUESTION.test(first);
}

function opening(blocks: Block[]): string | undefined {
  const textAt = (at: number) => {
    const [block, next] = blocks.slice(at, at + 2);
    const text = block ? sentencesOf(block).join(block.kind === "list" ? " · " : " ") : "";
    const isIntroduction = text.endsWith(":") && next && next.kind !== "heading";
    return isIntroduction ? `${text} ${next.lines.join(" · ")}` : text;
  };
  const says = (kinds: Block["kind"][], minWords: number) =>
    blocks.findIndex(
      (block, at) =>
        kinds.includes(block.kind) && textAt(at).split(" ", 3).filter(Boolean).length >= minWords,
    );
  // "Done." says no more than the row's mark.
  const at = [says(["prose", "list"], 3), says(["prose", "list", "heading"], 1)].find(
    (at) => at >= 0,
  );
  return at === undefined ? blocks.find(({ kind }) => kind === "prose")?.lines[0] : textAt(at);
}

/** Without those that are only polite. */
function sentencesOf({ kind, lines }: Block): string[] {
  if (kind === "code") return lines;
  const split = (line: string) =>
    line
      .replace(/`[^`]*`/g, (code) => code.replaceAll(" ", "\u00a0"))
      .split(/(?<=[.!?][*_")]{0,3})(?<!\b(?:e\.g|i\.e|vs)\.) +(?=[^a-z ])|(?<=[。！？])(?![*_")])/)
      .map((sentence) => sentence.replaceAll("\u00a0", " "));
  return lines.flatMap(split).filter((sentence) => !COURTESY.test(sentence));
}

function blocksOf(answer: string): Block[] {
  const blocks: Block[] = [];
  let fence: string | undefined;
  let isAfterGap = true;
  for (const whole of answer.split("\n")) {
    const line = withinLimit(whole.trimEnd());
    const mark = FENCE.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) {
      fence = fence ? undefined : mark;
    } else if (/[^\s`~*_=|:>-]/.test(line)) {
      const last = blocks.at(-1);
      const kind = fence ? "code" : kindOf(line, last);
      const text =
        kind === "code" ? line.trim() : line.replace(ITEM, "").replace(/^[\s>]*(?:#+ )?/, "");
      if (last?.kind !== kind || (isAfterGap && kind === "prose") || kind === "heading") {
        blocks.push({ kind, lines: [text] });
      } else {
        // A sentence may have been wrapped.
        const goesOn = kind === "prose" && /^[a-z]/.test(text);
        last.lines.push(goesOn ? withinLimit(`${last.lines.pop() ?? ""} ${text}`) : text);
      }
      isAfterGap = false;
      continue;
    }
    isAfterGap = true;
  }
  return blocks;
}

function kindOf(line: string, last: Block | undefined): Block["kind"] {
  if (ITEM.test(line)) return "list";
  if ((last?.kind === "list" || last?.kind === "code") && /^\s/.test(line)) return last.kind;
  if (/^(?: {4}|\t)/.test(line) || CODE.test(line.trim())) return "code";
  return HEADING.test(line) ? "heading" : "prose";
}

function withinLimit(line: string): string {
  if (line.length <= 2 * MAX_LINE_LENGTH) return line;
  return `${line.slice(0, MAX_LINE_LENGTH)} … ${line.slice(-MAX_LINE_LENGTH)}`;
}

function withoutMarks(text: string): string {
  return text.replace(
    /`([^`]+)`|(?<![\w/])\*\*(?!\/)([^*]+)\*\*|(?<!\w)\[([^[\]]+)\]\([^()\s]*\)/g,
    (_, code?: string, bold?: string, label?: string) => code ?? withoutMarks(bold ?? label ?? ""),
  );
}
