//! Others' commits that lie between or beside the agent's. Their changes are made to the base too, so they cancel out.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::base::{Base, Commit};
use super::scratch::Scratch;
use crate::Checkout;
use crate::listings::{After, RawChange, TreeEntry, parse_raw};

const RAW_DIFF: [&str; 7] =
    ["diff-tree", "-r", "-z", "--root", "--no-renames", "--no-commit-id", "--ignore-submodules=none"];

/// For each path, what it was changed from and to, the oldest change first.
#[derive(Default)]
pub struct Changes(HashMap<PathBuf, Vec<[Option<TreeEntry>; 2]>>);

impl Changes {
    pub fn of(checkout: &Checkout, base: &Base) -> anyhow::Result<Self> {
        let mut changes = Self::default();
        if base.commits.is_empty() {
            return Ok(changes);
        }
        let diff = |lines: Vec<String>| {
            anyhow::Ok(parse_raw(&checkout.run(&RAW_DIFF).args(["--stdin"]).lines_in(lines).bytes()?))
        };
        // Against the side that it brought in, a merge also shows what its maker threw away.
        let line =
            |Commit { id, parents, .. }: &Commit| parents.get(1).map_or(id.clone(), |other| format!("{id} {other}"));
        let unfinished =
            checkout.commit("HEAD")?.zip(base.merging.as_ref()).map(|(head, other)| format!("{head} {other}"));
        let own = base.commits.iter().filter(|commit| commit.is_own).map(line).chain(unfinished);
        let own: HashSet<_> = diff(own.collect())?.into_iter().map(|change| change.path).collect();

        let others = base.commits.iter().filter(|commit| !commit.is_own && commit.parents.len() < 2);
        let (shared, theirs): (Vec<_>, Vec<_>) =
            diff(others.map(line).collect())?.into_iter().partition(|change| own.contains(&change.path));
        // A file that only they have changed needs no merge, for it is theirs as it now is.
        let theirs: HashSet<_> = theirs.into_iter().map(|change| change.path).collect();
        let in_all = parse_raw(&checkout.run(&RAW_DIFF).args([&base.id, "HEAD", "--"]).bytes()?);
        for RawChange { path, before, after } in
            in_all.into_iter().filter(|change| theirs.contains(&change.path)).chain(shared)
        {
            if let After::Stored(after) = after {
                changes.0.entry(path).or_default().push([before, after]);
            }
        }
        Ok(changes)
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// What the base's `file` would be with only these changes. One that cannot be merged stays in the diff.
    pub fn apply(
        &self,
        checkout: &Checkout,
        scratch: &Scratch,
        path: &Path,
        mut file: Option<TreeEntry>,
    ) -> anyhow::Result<Option<TreeEntry>> {
        for [old, new] in self.0.get(path).into_iter().flatten() {
            file = match (file, old, new) {
                (file, ..) if file == *old => new.clone(),
                (Some(file), Some(old), Some(new))
                    if [&file, old, new].iter().all(|entry| entry.mode.starts_with("100")) =>
                {
                    let mode = if old.mode == new.mode { &file.mode } else { &new.mode };
                    let id = scratch.merge(checkout, [&file.id, &old.id, &new.id])?;
                    Some(TreeEntry { mode: mode.clone(), id: id.unwrap_or(file.id) })
                }
                (file, ..) => file,
            };
        }
        Ok(file)
    }
}
