//! What has changed in a file since it was reviewed.
//!
//! The patch that was reviewed is applied to today's base, and the outcome is compared with today's file. So what a
//! rebase has brought in is on both sides, and cancels out.

use std::ops::Range;
use std::time::Duration;

use pictl_protocol::methods::instances::DiffFile;
use similar::{Algorithm, TextDiff};

use super::file::{File, Kind};

const CONTEXT: usize = 3;
/// After this, the lines that are left are shown as replaced.
const DEADLINE: Duration = Duration::from_secs(2);

/// `whole` has all of its unchanged lines. `None` if nothing differs.
pub fn compare(reviewed: &DiffFile, whole: &File, shows_all: bool) -> Option<File> {
    let base = side(whole, 0..whole.lines.len(), Kind::Added);
    let was = apply(&File::new(reviewed.clone()), &base).concat();
    let now = side(whole, 0..whole.lines.len(), Kind::Removed).concat();
    // A lone carriage return ends no line for git.
    let [was, now] = [&was, &now].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).timeout(DEADLINE).diff_slices(&was, &now);
    let mut hunks = String::new();
    for group in diff.grouped_ops(if shows_all { now.len() } else { CONTEXT }) {
        hunks += &format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&group));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            hunks += &written(&change.tag().to_string(), change.value());
        }
    }
    let old_path = (reviewed.path != whole.info.path).then(|| reviewed.path.clone());
    let info = DiffFile { old_path, before: reviewed.after.clone(), hunks: Some(hunks), ..whole.info.clone() };
    let [old_mode, new_mode] = [&info.before, &info.after].map(|version| version.as_ref().map(|version| &version.mode));
    (old_mode != new_mode || info.old_path.is_some() || was != now).then(|| counted(info))
}

/// For a file that no longer differs from the base. If that has moved, it may have the change, so no line is shown.
pub fn undone(reviewed: &DiffFile, is_same_base: bool) -> File {
    let earlier = File::new(reviewed.clone());
    let mut hunks = String::new();
    for hunk in earlier.hunks.iter().filter(|hunk| is_same_base && !hunk.lines.is_empty()) {
        let first = &earlier.lines[hunk.lines.start];
        hunks += &format!("@@ -{} +{} @@\n", first.new, first.old);
        let mut lines: Vec<_> = hunk.lines.clone().map(|at| (earlier.lines[at].kind, earlier.raw(at))).collect();
        for run in lines.chunk_by_mut(|a, b| (a.0 == Kind::Same) == (b.0 == Kind::Same)) {
            run.sort_by_key(|(kind, _)| *kind == Kind::Removed);
        }
        for (kind, text) in lines {
            hunks += &written([" ", "-", "+"][kind as usize], text);
        }
    }
    let (before, after) = if is_same_base { (reviewed.after.clone(), reviewed.before.clone()) } else { (None, None) };
    let hunks = reviewed.hunks.is_some().then_some(hunks);
    counted(DiffFile { path: reviewed.path.clone(), before, after, hunks, ..DiffFile::default() })
}

fn written(sign: &str, line: &str) -> String {
    format!("{sign}{line}{}", if line.ends_with('\n') { "" } else { "\n\\\n" })
}

fn counted(info: DiffFile) -> File {
    let mut file = File::new(info);
    let count = |kind| file.lines.iter().filter(|line| line.kind == kind).count() as u64;
    (file.info.added, file.info.removed) = (count(Kind::Added), count(Kind::Removed));
    file
}

fn side(file: &File, lines: Range<usize>, without: Kind) -> Vec<&str> {
    lines.filter(|&at| file.lines[at].kind != without).map(|at| file.raw(at)).collect()
}

/// A change that no longer fits has met a conflict. It is passed by, so what became of it is shown in full.
fn apply<'a>(patch: &'a File, base: &[&'a str]) -> Vec<&'a str> {
    let (mut outcome, mut taken, mut drift) = (Vec::new(), 0, 0);
    for change in patch.changes() {
        let first = patch.lines[change.start].old.saturating_sub(1);
        let Some(at) = place_of(patch, &change, base, taken, first.saturating_add_signed(drift)) else { continue };
        outcome.extend(&base[taken..at]);
        outcome.extend(side(patch, change.clone(), Kind::Removed));
        taken = at + side(patch, change, Kind::Added).len();
        drift = at.cast_signed() - first.cast_signed();
    }
    outcome.extend(&base[taken..]);
    outcome
}

/// As `patch` does, this looks ever further from where the change is expected, and then with less context.
fn place_of(patch: &File, change: &Range<usize>, base: &[&str], from: usize, expected: usize) -> Option<usize> {
    let hunk = patch.hunk_around(change.start);
    let of_base = |at: &usize| patch.lines[*at].kind != Kind::Added;
    let removed = side(patch, change.clone(), Kind::Added);
    (1..=CONTEXT).rev().find_map(|context| {
        let before = (hunk.start..change.start).rev().filter(of_base).take(context).last().unwrap_or(change.start);
        let before = side(patch, before..change.start, Kind::Added);
        let after = (change.end..hunk.end).filter(of_base).take(context).map(|at| patch.raw(at));
        let wanted: Vec<_> = before.iter().chain(&removed).copied().chain(after).collect();
        let fits = |at: &usize| {
            let rest = at.checked_sub(before.len()).and_then(|start| base.get(start..));
            *at >= from && rest.is_some_and(|rest| rest.starts_with(&wanted) && wanted.is_empty() == base.is_empty())
        };
        let expected = expected.min(base.len());
        (0..=base.len()).flat_map(|distance| [expected + distance, expected.saturating_sub(distance)]).find(fits)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a line.
    fn text(words: &str) -> String {
        words.split_whitespace().map(|word| format!("{word}\n")).collect()
    }

    fn changed(file: &File) -> String {
        let lines = file.changes().flatten().map(|at| format!("{}{}", file.lines[at].kind.sign(), file.text(at)));
        lines.collect::<Vec<_>>().join(" ")
    }

    fn since([old_base, reviewed, base, now]: [&str; 4]) -> Option<String> {
        let reviewed = File::between(&text(old_base), &text(reviewed), 3).info;
        compare(&reviewed, &File::between(&text(base), &text(now), 1000), false).as_ref().map(changed)
    }

    #[test]
    fn only_the_agents_later_changes_are_shown() {
        let base = "a b c d e f g h i j k l";
        let reviewed = "a b X c d e f g h i j k l";
        for (now, shown) in [
            ("a b X c d e f g h i j K l", "-k +K"),
            ("a b Y c d e f g h i j k l", "-X +Y"),
            ("a b c d e f g h i X j k l", "-X +X"),
            ("a b c d e f g h i j k l m", "-X +m"),
        ] {
            assert_eq!(since([base, reviewed, base, now]).as_deref(), Some(shown));
        }
        assert_eq!(since(["", "a b", "", "a B"]).as_deref(), Some("-b +B"));
    }

    #[test]
    fn what_a_rebase_has_brought_is_not_shown() {
        let (base, reviewed) = ("a b c d e f g h", "a b c D e f g h");
        let moved = "1 2 3 a B c d e f g h 4";
        assert_eq!(since([base, reviewed, moved, "1 2 3 a B c D e f g h 4"]), None);
        assert_eq!(since([base, reviewed, moved, "1 2 3 a B c D e f G h 4"]).as_deref(), Some("-g +G"));
        // The way in which a conflict was settled has not been reviewed.
        assert_eq!(since([base, reviewed, "a b c theirs e f g h", "a b c both e f g h"]).unwrap(), "-theirs +both");
    }

    #[test]
    fn a_change_that_was_taken_back_is_shown_in_reverse() {
        let reviewed = File::between("a\nb", "a\nB\n", 3).info;
        assert_eq!(changed(&undone(&reviewed, true)), "-B +b");
        assert_eq!(changed(&undone(&reviewed, false)), "");
    }
}
