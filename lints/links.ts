// Fails if a Markdown file links to a file or a heading that does not exist.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The text of each Markdown file, by its path from the repository's root. */
export type Pages = Map<string, string>;

const FENCED_BLOCK = /^ *```[\s\S]*?^ *```/gm;
const INLINE_CODE = /`[^`\n]*`/g;
const LINK = /\]\(([^)\s]+)\)/g;
const HEADING = /^#+ (.+)$/gm;
const URL_SCHEME = /^[a-z]+:/;

/** A line for each link that leads nowhere. `exists` is asked about files that are not pages. */
export function findBrokenLinks(pages: Pages, exists: (path: string) => boolean): string[] {
  function leadsSomewhere(from: string, link: string): boolean {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(from), file) : from;
    const page = pages.get(path);
    if (page === undefined) return exists(path);
    return anchor === undefined || anchorsOf(page).includes(anchor);
  }

  return [...pages].flatMap(([path, page]) =>
    relativeLinksOf(page)
      .filter((link) => !leadsSomewhere(path, link))
      .map((link) => `${path} links to ${link}, which does not exist`),
  );
}

function relativeLinksOf(page: string): string[] {
  const prose = page.replace(FENCED_BLOCK, "").replace(INLINE_CODE, "");
  return captures(prose, LINK).filter((link) => !URL_SCHEME.test(link));
}

/** As GitHub makes them: in lower case, without punctuation, and with a hyphen for each space. */
function anchorsOf(page: string): string[] {
  return captures(page.replace(FENCED_BLOCK, ""), HEADING).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);
}

function readPages(): Pages {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"];
  const paths = execFileSync("git", listing, { encoding: "utf8" }).split("\0").filter(existsSync);
  return new Map(paths.map((path) => [path, readFileSync(path, "utf8")]));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const broken = findBrokenLinks(readPages(), existsSync);
  for (const line of broken) console.error(line);
  if (broken.length > 0) process.exitCode = 1;
}
