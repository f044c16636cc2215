//! Reads the lists of files that git prints. A path may be any bytes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::run::{fields, path_of};

/// A file, link or submodule, as a tree has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub mode: String,
    pub id: String,
}

/// One path in what `git diff-tree -z` and its relatives print.
pub struct RawChange {
    pub path: PathBuf,
    pub before: Option<TreeEntry>,
    pub after: After,
}

impl TreeEntry {
    pub const SUBMODULE: &str = "160000";

    /// git writes a mode of zeros for a path that is not there.
    pub fn new(mode: &str, id: &str) -> Option<Self> {
        (mode != "000000").then(|| Self { mode: mode.into(), id: id.into() })
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == Self::SUBMODULE
    }

    /// The entry as `git update-index -z --index-info` takes it.
    pub fn line(&self, path: &Path) -> Vec<u8> {
        [format!("{} {}\t", self.mode, self.id).as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat()
    }
}

/// Each is `:MODE MODE ID ID STATUS`, and then its path. A file that has only been seen on disk has an id of zeros.
pub fn parse_raw(output: &[u8]) -> Vec<RawChange> {
    let mut fields = fields(output);
    let next = || {
        let (header, path) = (str::from_utf8(fields.next()?).ok()?, fields.next()?);
        let [old_mode, new_mode, old_id, new_id] =
            *header.strip_prefix(':')?.split(' ').collect::<Vec<_>>().first_chunk()?;
        let after = match TreeEntry::new(new_mode, new_id) {
            Some(entry) if entry.id.bytes().all(|digit| digit == b'0') => After::OnDisk,
            entry => After::Stored(entry),
        };
        Some(RawChange { path: path_of(path), before: TreeEntry::new(old_mode, old_id), after })
    };
    std::iter::from_fn(next).collect()
}

/// What a path has become.
#[derive(Clone, PartialEq, Eq)]
pub enum After {
    Stored(Option<TreeEntry>),
    /// The file has yet to be read, and may turn out to be the same.
    OnDisk,
}

/// A line of `git ls-files -v --stage`.
pub struct IndexLine<'a> {
    /// `?` for an untracked file, `S` or `s` for `skip-worktree`, and any lower case for `assume-unchanged`.
    pub tag: u8,
    pub path: &'a Path,
    mode: &'a str,
    id: &'a str,
}

impl IndexLine<'_> {
    /// git does not look at such a file, whatever has become of it.
    pub fn is_marked(&self) -> bool {
        self.tag == b'S' || self.tag.is_ascii_lowercase()
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == TreeEntry::SUBMODULE
    }

    pub fn entry(&self) -> Option<TreeEntry> {
        TreeEntry::new(self.mode, self.id).filter(|_| self.tag != b'?')
    }
}

/// Each line is `TAG MODE ID STAGE`, a tab and the path; or else `? PATH`.
pub fn list_index(output: &[u8]) -> impl Iterator<Item = IndexLine<'_>> {
    fields(output).filter_map(|line| {
        let path = |bytes| Path::new(OsStr::from_bytes(bytes));
        let (&tag, rest) = (line.first()?, line.get(2..)?);
        if tag == b'?' {
            return Some(IndexLine { tag, path: path(rest), mode: "", id: "" });
        }
        let (head, name) = rest.split_at(rest.iter().position(|&byte| byte == b'\t')?);
        let (mode, id) = str::from_utf8(head.get(..head.len().checked_sub(2)?)?).ok()?.split_at_checked(6)?;
        Some(IndexLine { tag, path: path(&name[1..]), mode, id: id.get(1..)? })
    })
}
