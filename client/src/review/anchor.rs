//! Finds some lines again after the file has been edited. It would rather find none than the wrong ones.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::file::{File, Kind};

const NEIGHBOURS: usize = 3;
/// Only the start of a longer line is kept.
const MAX_LINE_BYTES: usize = 500;
/// So many letters and digits are not the same by chance, as `}` is.
const TELLING: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The first line's number in the file as it was.
    pub line: usize,
    /// Each line, after its sign in the diff.
    pub quote: Vec<String>,
    /// The id of the file's content.
    version: Option<String>,
    /// The nearest comes first.
    above: Vec<String>,
    below: Vec<String>,
    /// The diff had the same text nowhere else.
    is_unique: bool,
}

impl Anchor {
    /// The lines have to be in one hunk.
    pub fn at(file: &File, lines: Range<usize>) -> Self {
        let quote = lines.clone().map(|at| format!("{}{}", file.lines[at].kind.sign(), start_of(file, at))).collect();
        let (line, version) = (file.lines[lines.start].new, version_of(file).cloned());
        let mut anchor = Self { line, quote, version, above: Vec::new(), below: Vec::new(), is_unique: false };
        let (side, hunk) = (anchor.side(file), file.hunk_around(lines.start));
        let text = |at: &usize| start_of(file, *at).trim().to_owned();
        let near = side.iter().filter(|at| hunk.contains(at));
        anchor.above = near.clone().rev().filter(|at| **at < lines.start).take(NEIGHBOURS).map(text).collect();
        anchor.below = near.filter(|at| **at >= lines.end).take(NEIGHBOURS).map(text).collect();
        anchor.is_unique = anchor.candidates(file, &side).len() == 1;
        anchor
    }

    /// Whether all of the lines are removed ones.
    pub fn is_removed(&self) -> bool {
        self.quote.iter().all(|line| line.starts_with('-'))
    }

    /// How many lines it has in the file.
    pub fn length(&self) -> usize {
        self.wanted().len()
    }

    /// Whether the file is as it was when these lines were chosen.
    pub fn is_of(&self, file: &File) -> bool {
        self.version.as_ref() == version_of(file)
    }

    pub fn find(&self, file: &File) -> Option<Range<usize>> {
        let side = self.side(file);
        let candidates = self.candidates(file, &side);
        let distance = |found: &Range<usize>| file.lines[side[found.start]].new.abs_diff(self.line);
        let agreement = |found: &Range<usize>| {
            let above = self.above.iter().zip(side[..found.start].iter().rev());
            let same = above.chain(self.below.iter().zip(&side[found.end..]));
            same.filter(|(text, at)| start_of(file, **at).trim() == *text).map(|(text, _)| weight(text)).sum::<usize>()
        };
        let around: usize = self.above.iter().chain(&self.below).map(|text| weight(text)).sum();
        let is_telling = self.wanted().into_iter().map(weight).sum::<usize>() >= TELLING;
        let is_it = |found: &&Range<usize>| match self.is_unique && candidates.len() == 1 {
            _ if self.is_of(file) => distance(found) == 0,
            true => is_telling || agreement(found) >= TELLING.min(around),
            false => agreement(found) * 2 > around,
        };
        let found = candidates.iter().filter(is_it).min_by_key(|found| (around - agreement(found), distance(found)))?;
        Some(side[found.start]..side[found.end - 1] + 1)
    }

    /// Removed lines are looked for in the base, and any others in the file as it is now.
    fn side(&self, file: &File) -> Vec<usize> {
        let other = if self.is_removed() { Kind::Added } else { Kind::Removed };
        (0..file.lines.len()).filter(|&at| file.lines[at].kind != other).collect()
    }

    fn wanted(&self) -> Vec<&str> {
        let is_removed = self.is_removed();
        let lines = self.quote.iter().filter(|line| is_removed || !line.starts_with('-'));
        lines.map(|line| line.get(1..).unwrap_or_default().trim()).collect()
    }

    /// Each is a range of `side`.
    fn candidates(&self, file: &File, side: &[usize]) -> Vec<Range<usize>> {
        let (wanted, is_removed) = (self.wanted(), self.is_removed());
        let is_same = |(&at, text): (&usize, &&str)| {
            start_of(file, at).trim() == *text && (!is_removed || file.lines[at].kind == Kind::Removed)
        };
        let windows = side.windows(wanted.len().max(1)).enumerate();
        let found = windows.filter(|(_, lines)| !wanted.is_empty() && lines.iter().zip(&wanted).all(is_same));
        found.map(|(start, lines)| start..start + lines.len()).collect()
    }
}

fn version_of(file: &File) -> Option<&String> {
    file.info.after.as_ref().map(|version| &version.id)
}

fn start_of(file: &File, line: usize) -> &str {
    let text = file.text(line);
    &text[..text.floor_char_boundary(MAX_LINE_BYTES)]
}

fn weight(text: &str) -> usize {
    text.chars().filter(|character| character.is_alphanumeric()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "fn first() {\n  return early;\n}\nfn second() {\n  return early;\n}\nconst LIMIT = 100;\n";

    /// Where the line of that number in [`CODE`] is found in `edited`.
    fn follow(number: usize, edited: &str) -> Option<usize> {
        let anchor = Anchor::at(&File::between("", CODE, 3), number - 1..number);
        let file = File::between("", edited, 3);
        anchor.find(&file).map(|lines| file.lines[lines.start].new)
    }

    #[test]
    fn a_line_is_followed_and_never_taken_for_its_twin() {
        assert_eq!([2, 3, 5, 6].map(|number| follow(number, CODE)), [2, 3, 5, 6].map(Some));
        let moved = format!("// one\n// two\n// three\n{}", CODE.replace("  return", "\t\treturn"));
        assert_eq!([2, 3, 5, 6, 7].map(|number| follow(number, &moved)), [5, 6, 8, 9, 10].map(Some));
        assert_eq!(follow(7, "const LIMIT = 100;\nfn other() {}\n"), Some(1));

        let without_first = "fn second() {\n  return early;\n}\nconst LIMIT = 100;\n";
        assert_eq!([2, 3, 5].map(|number| follow(number, without_first)), [None, None, Some(2)]);
        assert_eq!(follow(7, &CODE.replace("100", "200")), None);
    }

    #[test]
    fn a_removed_line_has_gone_once_it_is_put_back() {
        let anchor = Anchor::at(&File::between(CODE, &CODE.replace("const LIMIT = 100;\n", ""), 3), 3..4);
        assert_eq!(anchor.quote, ["-const LIMIT = 100;"]);
        assert!(anchor.find(&File::between(CODE, "fn first() {\n", 3)).is_some());
        assert_eq!(anchor.find(&File::between(CODE, &format!("{CODE}more\n"), 3)), None);
    }
}
