//! Real merges in a temporary repository, which has none of the user's merge drivers and writes nothing to theirs.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;

use anyhow::Context;
use pictl_protocol::record::Changes;

use super::{LeftOut, UncommittedFile};
use crate::Checkout;
use crate::listings::list_index;
use crate::run::fields;
use crate::work::Scratch;

pub struct Merger<'a> {
    pub main: &'a Checkout<'a>,
    scratch: Scratch<'a>,
    has_merge_tree: OnceCell<bool>,
}

#[derive(PartialEq, Eq)]
pub enum Merged {
    Tree(String),
    Conflict(Vec<String>),
}

impl Merged {
    pub fn into_conflicts(self) -> Vec<String> {
        if let Self::Conflict(files) = self { files } else { Vec::new() }
    }
}

impl<'a> Merger<'a> {
    pub fn new(main: &'a Checkout<'a>) -> anyhow::Result<Self> {
        let scratch = Scratch::new(main);
        scratch.borrow_objects_of(main)?;
        Ok(Self { main, scratch, has_merge_tree: OnceCell::new() })
    }

    /// A commit on top of `tip` that has the uncommitted files too.
    pub fn snapshot(&self, worktree: &Checkout<'a>, tip: &str, files: &[UncommittedFile]) -> anyhow::Result<String> {
        let tree = self.scratch.tree_with(worktree, tip, files)?;
        self.scratch.run(&[])?.commit_tree(&tree, &[tip])
    }

    /// Stands for `base` in a merge, so that only the task's own commits that have yet to land are merged.
    pub fn stand_in_for(&self, base: &str, left_out: &LeftOut) -> anyhow::Result<String> {
        let Some(last) = left_out.before(self.main, base)? else { return Ok(base.into()) };
        self.scratch.run(&[])?.commit_tree(&format!("{base}^{{tree}}"), &[base, &last])
    }

    /// The size of the difference, and its paths.
    pub fn compare(&self, start: &str, end: &str) -> anyhow::Result<(Changes, BTreeSet<String>)> {
        let listing =
            self.scratch.run(&["diff-tree", "-r", "-z", "--numstat", "--find-renames", start, end])?.bytes()?;
        let (mut changes, mut paths) = (Changes { files: 0, added: 0, removed: 0 }, BTreeSet::new());
        let mut fields = fields(&listing).map(String::from_utf8_lossy);
        while let Some(line) = fields.next() {
            let mut parts = line.splitn(3, '\t');
            changes.add_file(parts.next(), parts.next());
            match parts.next().filter(|path| !path.is_empty()) {
                Some(path) => drop(paths.insert(path.into())),
                // The two names of a renamed file follow.
                None => paths.extend(fields.by_ref().take(2).map(String::from)),
            }
        }
        Ok((changes, paths))
    }

    pub fn merge(&self, one: &str, other: &str) -> anyhow::Result<Merged> {
        self.merge_all(&[[one, other]])?.pop().context("git merged nothing")
    }

    pub fn merge_all(&self, pairs: &[[&str; 2]]) -> anyhow::Result<Vec<Merged>> {
        let Some([first, _]) = pairs.first() else { return Ok(Vec::new()) };
        if self.has_merge_tree.get() == Some(&false) {
            return pairs.iter().map(|pair| self.merge_in_folder(*pair)).collect();
        }
        let merge = self.scratch.run(&["merge-tree", "--stdin", "-z", "--name-only", "--no-messages"])?;
        // A built-in way to merge, such as `union`, needs only the attributes.
        let listing =
            match merge.env("GIT_ATTR_SOURCE", first).lines_in(pairs.iter().map(|pair| pair.join(" "))).bytes() {
                Err(_) if !*self.has_merge_tree.get_or_init(|| self.main.git.is_at_least((2, 39))) => {
                    return self.merge_all(pairs);
                }
                listing => listing?,
            };
        let mut fields = fields(&listing).map(|field| String::from_utf8_lossy(field).into_owned());
        // Each is 1 if it is clean, its tree, its conflicts, and an empty field.
        let next = |_| {
            let (status, tree) =
                fields.next().zip(fields.next()).context("cannot read what `git merge-tree` printed")?;
            let files = fields.by_ref().take_while(|file| !file.is_empty()).collect();
            Ok(if status == "1" { Merged::Tree(tree) } else { Merged::Conflict(files) })
        };
        pairs.iter().map(next).collect()
    }

    /// The way of a git before 2.39. It writes only the files that differ.
    fn merge_in_folder(&self, [one, other]: [&str; 2]) -> anyhow::Result<Merged> {
        let folder = self.scratch.folder()?.join("files");
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        let bases = self.scratch.run(&["merge-base", "--all", one, other])?.text()?;
        self.scratch.run(&["read-tree", one])?.bytes()?;
        let merge = self.scratch.run(&["-c", "core.bare=false", "--work-tree=files", "merge-recursive"])?;
        if merge.args(bases.lines()).args(["--", one, other]).answer()?.is_some() {
            return Ok(Merged::Tree(self.scratch.run(&["write-tree"])?.text()?));
        }
        let index = self.scratch.run(&["ls-files", "-z", "-v", "--unmerged"])?.bytes()?;
        let files: BTreeSet<String> = list_index(&index).map(|listed| listed.path.to_string_lossy().into()).collect();
        anyhow::ensure!(!files.is_empty(), "git cannot merge it; upgrade git to 2.39 or later");
        Ok(Merged::Conflict(files.into_iter().collect()))
    }
}
