//! What is said of each file in a diff.

use pictl_protocol::methods::instances::{Diff, DiffFile, Fold};
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::{Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING};

/// The files of a diff that was asked for `by_file`.
pub fn of(Diff { files, host, .. }: Diff) -> Result<Vec<DiffFile>, Error> {
    let place = host.unwrap_or("this machine".into());
    let cause = format!("the pictl on {place} is too old to list a diff's files; upgrade it, or use `pictl diff`");
    files.ok_or_else(|| Error::new(ErrorKind::Refused, cause))
}

/// Such as `+12 -3`, without a zero.
pub fn counts(added: u64, removed: u64) -> Cell {
    let count = |sign: &str, lines: u64| if lines == 0 { String::new() } else { format!("{sign}{lines}") };
    let gap = if added > 0 && removed > 0 { " " } else { "" };
    Cell::new(&count("+", added), SUCCESS).and(gap, PLAIN).and(&count("-", removed), ERROR)
}

/// Such as `+12 -3 · new · generated`.
pub fn summary(file: &DiffFile) -> Cell {
    let fold = file.fold.map(|fold| Cell::new(fold_word(fold), WARNING));
    let facts = facts(file).into_iter().map(|fact| Cell::new(&fact, MUTED));
    Cell::listed([counts(file.added, file.removed)].into_iter().chain(facts).chain(fold))
}

fn fold_word(fold: Fold) -> &'static str {
    match fold {
        Fold::Generated => "generated",
        Fold::Binary => "binary",
        Fold::Huge => "huge",
        Fold::NoRoom => "folded",
    }
}

/// What has happened to the file, apart from its lines.
pub fn facts(file: &DiffFile) -> Vec<String> {
    let kind = |mode: &str| match mode {
        "100755" => "executable",
        "120000" => "link",
        "160000" => "submodule",
        _ => "file",
    };
    let change = match [&file.before, &file.after].map(|version| version.as_ref().map(|version| kind(&version.mode))) {
        [None, Some(kind)] => Some(format!("new {kind}")),
        [Some(kind), None] => Some(format!("deleted {kind}")),
        [Some(old), Some(new)] if old != new => Some(format!("{old} → {new}")),
        [_, Some(kind @ ("link" | "submodule"))] => Some(kind.into()),
        _ => None,
    };
    file.old_path.iter().map(|path| format!("renamed from {path}")).chain(change).collect()
}
