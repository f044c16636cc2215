//! Changed words and syntax colours. Another thread works them out, so no screen waits for them.

use std::ops::Range;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use ratatui::style::Style;
use regex::Regex;
use similar::{Algorithm, DiffTag};
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::file::{File, Kind, Marks};

/// What is left of a file after this stays plain.
const TIME_FOR_A_FILE: Duration = Duration::from_secs(5);
const MAX_LINE_BYTES: usize = 2000;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|[ \t]+|(?s:.)").expect("the pattern is valid"));
static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// These are the terminal's own colours. None is red or green, which mean removed and added. The first to fit counts.
static THEME: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    let plain = Style::new();
    let theme = [
        ("keyword.operator constant.other.key", plain),
        ("comment markup.quote", plain.italic().dim()),
        ("keyword storage variable.language entity.name.tag", plain.magenta()),
        ("constant entity.other.attribute-name", plain.yellow()),
        ("string markup.raw", plain.cyan()),
        ("entity.name variable.function support.function support.macro support.class support.type", plain.blue()),
        ("markup.heading markup.bold", plain.bold()),
    ];
    let scopes =
        |(names, style): (&'static str, Style)| names.split(' ').flat_map(Scope::new).zip(std::iter::repeat(style));
    theme.into_iter().flat_map(scopes).collect()
});

/// Calls `show` whenever there is more to draw.
pub fn paint(files: &[Arc<File>], with_colours: bool, show: impl Fn()) {
    files.iter().for_each(|file| _ = file.words.get_or_init(|| changed_words(file)));
    show();
    for file in files.iter().filter(|file| with_colours && file.colours.get().is_none()) {
        file.colours.get_or_init(|| syntax_of(file).map(|syntax| colours(file, syntax)).unwrap_or_default());
        show();
    }
}

fn changed_words(file: &File) -> Marks<()> {
    let deadline = Instant::now() + TIME_FOR_A_FILE;
    let mut marks: Marks<()> = vec![Vec::new(); file.lines.len()];
    for change in file.changes().take_while(|_| Instant::now() < deadline) {
        let of_kind = |kind| change.clone().filter(move |&at| file.lines[at].kind == kind);
        if of_kind(Kind::Removed).next().is_none() || of_kind(Kind::Added).next().is_none() {
            continue;
        }
        let words = |at| WORD.find_iter(file.raw(at)).take(MAX_LINE_BYTES).map(move |word| (at, word));
        let sides = [Kind::Removed, Kind::Added].map(|kind| of_kind(kind).flat_map(words).collect::<Vec<_>>());
        let [old, new] = sides.each_ref().map(|side| side.iter().map(|(_, word)| word.as_str()).collect::<Vec<_>>());
        let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
        for step in steps.iter().filter(|step| step.tag() != DiffTag::Equal) {
            for (at, word) in sides[0][step.old_range()].iter().chain(&sides[1][step.new_range()]) {
                match marks[*at].last_mut() {
                    Some((last, ())) if file.raw(*at)[last.end..word.start()].trim().is_empty() => {
                        last.end = word.end()
                    }
                    _ => marks[*at].push((word.range(), ())),
                }
            }
        }
        // In a line that is mostly new, they would only be noise.
        for at in change {
            let letters =
                |part: Range<usize>| file.raw(at)[part].chars().filter(|letter| letter.is_alphanumeric()).count();
            let changed: usize = marks[at].iter().map(|(part, ())| letters(part.clone())).sum();
            if changed * 3 > letters(0..file.raw(at).len()) * 2 {
                marks[at].clear();
            }
            // Beside changed words, a marked indent is mostly another line's.
            if changed > 0 {
                marks[at].retain(|(part, ())| part.start > 0 || !file.raw(at)[part.clone()].trim().is_empty());
            }
        }
    }
    marks
}

fn syntax_of(file: &File) -> Option<&'static SyntaxReference> {
    let first = (file.lines.first()?.new == 1).then(|| file.text(0)).filter(|line| line.starts_with("#!"));
    let name = file.path().trim_end_matches('"').rsplit('/').next()?;
    let by_name = [name, name.rsplit('.').next()?].into_iter().find_map(|end| SYNTAXES.find_syntax_by_extension(end));
    by_name.or_else(|| SYNTAXES.find_syntax_by_first_line(first?))
}

/// Each hunk starts afresh. Removed lines are all red, so they are passed by.
fn colours(file: &File, syntax: &SyntaxReference) -> Marks<Style> {
    let deadline = Instant::now() + TIME_FOR_A_FILE;
    let mut marks: Marks<Style> = vec![Vec::new(); file.lines.len()];
    for hunk in &file.hunks {
        let (mut parser, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
        let is_wanted = |&at: &usize| file.lines[at].kind != Kind::Removed && file.raw(at).len() <= MAX_LINE_BYTES;
        for at in hunk.lines.clone().filter(is_wanted).take_while(|_| Instant::now() < deadline) {
            let Ok(steps) = parser.parse_line(file.raw(at), &SYNTAXES) else { break };
            for (part, step) in ScopeRangeIterator::new(&steps, file.raw(at)) {
                let _ = scopes.apply(step);
                let style_of = |scope: &Scope| THEME.iter().find(|(start, _)| start.is_prefix_of(*scope));
                let style = scopes.as_slice().iter().rev().find_map(style_of).filter(|_| !part.is_empty());
                marks[at].extend(style.map(|(_, style)| (part, *style)));
            }
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_words_and_syntax_are_marked() {
        let file = Arc::new(File::between("let total = sum(a, b);\n", "let total = sum(a, tax);\n// all new\n", 3));
        paint(std::slice::from_ref(&file), true, || {});
        let words =
            |at: usize| Vec::from_iter(file.words.wait()[at].iter().map(|(part, ())| &file.raw(at)[part.clone()]));
        assert_eq!([0, 1, 2].map(|at| words(at).concat().trim().to_owned()), ["b", "tax", ""]);
        assert_eq!(file.colours.wait()[1][0], (0..3, Style::new().magenta()));
    }
}
