//! A `HEAD` and an index of our own in the user's repository, with all of their settings, on which commits are made.
//!
//! It is a worktree that git does not list, so nothing has to be aborted or pruned after a kill. It lies in the git
//! directory, because settings such as the signing key may depend on that path.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::base::Base;
use super::{Obstacle, Show};
use crate::Checkout;
use crate::listings::list_index;
use crate::run::Run;

/// With the process's id after it, because the git of a landing that was killed may run on for a moment.
const FOLDER: &str = "pictl-landing";
/// Each of these would reach beyond the workbench.
const SETTINGS: [&str; 10] = [
    "core.fsmonitor=",
    "core.splitIndex=false",
    "rerere.enabled=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
    "rebase.updateRefs=false",
    "rebase.rebaseMerges=false",
    "rebase.autoSquash=false",
    "merge.verifySignatures=false",
];
/// The last two only save time on an index that has next to no files, and is thrown away.
const FEW_FILES: [&str; 6] = [
    "core.hooksPath=../hooks",
    "core.sparseCheckout=true",
    "core.sparseCheckoutCone=false",
    "index.sparse=false",
    "core.preloadIndex=false",
    "index.skipHash=true",
];

pub struct Workbench<'a> {
    worktree: &'a Checkout<'a>,
    git_dir: PathBuf,
    /// `None` if it has the files of the worktree, and so runs the user's hooks.
    own_files: Option<PathBuf>,
}

impl<'a> Workbench<'a> {
    /// It has only the files that tell git how to merge.
    pub fn with_few_files(worktree: &'a Checkout<'a>, head: &str) -> anyhow::Result<Self> {
        let mut bench = Self::new(worktree, head)?;
        for folder in ["files", "info", "hooks"] {
            fs::create_dir(bench.git_dir.join(folder))?;
        }
        bench.own_files = Some(bench.git_dir.join("files"));
        fs::write(bench.git_dir.join("info/sparse-checkout"), ".gitattributes\n")?;
        fs::write(bench.rewritten(), "")?;
        let hook = bench.git_dir.join("hooks/post-rewrite");
        fs::write(&hook, "#!/bin/sh\ncat >../rewritten\n")?;
        fs::set_permissions(hook, fs::Permissions::from_mode(0o700))?;
        bench.git(&["read-tree", "-m", "-u", "HEAD"]).bytes()?;
        Ok(bench)
    }

    /// All that differs between `head` and the worktree's commit is staged.
    pub fn with_files_of(worktree: &'a Checkout<'a>, head: &str) -> anyhow::Result<Self> {
        let bench = Self::new(worktree, head)?;
        for entry in worktree.git.disk.entries(&worktree.git_dir)? {
            // A split index has most of its entries in another file.
            if entry.file_name() == "index" || entry.file_name().to_string_lossy().starts_with("sharedindex.") {
                fs::copy(entry.path(), bench.git_dir.join(entry.file_name()))?;
            }
        }
        Ok(bench)
    }

    fn new(worktree: &'a Checkout<'a>, head: &str) -> anyhow::Result<Self> {
        // Only the landing whose turn it is has one, so any other is from one that was killed.
        for entry in worktree.git.disk.entries(&worktree.common_dir)? {
            if entry.file_name().to_string_lossy().starts_with(FOLDER) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let git_dir = worktree.common_dir.join(format!("{FOLDER}-{}", std::process::id()));
        crate::files::create_folder_like(&git_dir, 0o700)
            .with_context(|| format!("cannot make {}", git_dir.display()))?;
        let bench = Self { worktree, git_dir, own_files: None };
        fs::write(bench.git_dir.join("commondir"), "..\n")?;
        fs::write(bench.git_dir.join("HEAD"), format!("{head}\n"))?;
        let _ = fs::copy(worktree.git_dir.join("config.worktree"), bench.git_dir.join("config.worktree"));
        // git-crypt looks for its key in each worktree's own directory.
        let _ = std::os::unix::fs::symlink("../git-crypt", bench.git_dir.join("git-crypt"));
        if worktree.common_dir.join("reftable").exists() {
            fs::create_dir(bench.git_dir.join("reftable"))?;
            bench.git(&["update-ref", "--no-deref", "HEAD", head]).bytes()?;
        }
        Ok(bench)
    }

    /// Returns the new commit.
    pub fn rebase(&self, base: &Base, tip: &str) -> anyhow::Result<String> {
        let upstream = self.stand_in_for(base)?;
        let merges = self.worktree.run(&["rev-list", "--merges", "-1", tip]).args(base.not_in_task()).text()?;
        // A rebase drops merge commits, and with them whatever was changed or resolved in one.
        let merged = if merges.is_empty() { None } else { Some(self.merge_files(base, &upstream)?) };
        if merged.is_some() {
            self.git(&["reset", "--quiet", "--hard"]).bytes()?;
        }
        // A commit that the base has had, and reverted, would be skipped unseen.
        let options =
            ["--quiet", "--merge", "--no-autostash", "--no-fork-point", "--reapply-cherry-picks", "--empty=drop"];
        let rebase = self.git(&["rebase"]).args(options).args(["--onto", &base.onto, &upstream]);
        let rebased = rebase.bytes().map_err(|error| self.explain(error, base));
        let rebased = rebased.and_then(|_| self.head());
        if let Some(merged) = merged {
            let is_same = |commit: &String| self.worktree.tree(commit).is_ok_and(|tree| tree == merged);
            ensure!(
                rebased.as_ref().map_or_else(|error| !error.is::<Obstacle>(), is_same),
                "a rebase would drop what was done in its merge commit {merges:.7}; land it with --merge or --squash"
            );
        }
        rebased
    }

    /// The file with the old and new id of each commit that the rebase has rewritten, as `post-rewrite` takes them.
    pub fn rewritten(&self) -> PathBuf {
        self.git_dir.join("rewritten")
    }

    /// Merges the base, and returns the new commit.
    pub fn merge(&self, base: &Base, message: &str) -> anyhow::Result<String> {
        self.merge_files(base, &self.stand_in_for(base)?)?;
        self.commit_merge(&base.onto, message, &|_| {})
    }

    pub fn commit_merge(&self, other: &str, message: &str, show: Show) -> anyhow::Result<String> {
        fs::write(self.git_dir.join("MERGE_HEAD"), format!("{other}\n"))?;
        fs::write(self.git_dir.join("MERGE_MODE"), "no-ff")?;
        self.commit(&[], message, show)
    }

    /// It has the author of the first commit, and the messages of all.
    pub fn commit_squash(&self, excluded: &[String], tip: &str, show: Show) -> anyhow::Result<String> {
        let log = |format| self.worktree.run(&["log", "--reverse", "--no-merges", format, tip]).args(excluded).text();
        let authors = log("--format=--author=%an <%ae>")?;
        self.commit(authors.lines().next().as_slice(), &log("--format=%B%n")?, show)
    }

    fn commit(&self, options: &[&str], message: &str, show: Show) -> anyhow::Result<String> {
        let commit = self.git(&["commit", "--quiet", "--cleanup=whitespace", "--file=-"]).args(options);
        commit.input(message).shown(show).bytes().context("git cannot make the commit")?;
        self.head()
    }

    /// Returns the merged tree.
    fn merge_files(&self, base: &Base, other: &str) -> anyhow::Result<String> {
        let merge = self.git(&["merge", "--quiet", "--no-ff", "--no-commit", "--no-squash", "--no-autostash", other]);
        merge.bytes().map_err(|error| self.explain(error, base))?;
        self.git(&["write-tree"]).text()
    }

    /// A commit like the base's, which also has the commits that are not to land.
    fn stand_in_for(&self, base: &Base) -> anyhow::Result<String> {
        let Some(left_out) = &base.left_out else { return Ok(base.onto.clone()) };
        self.worktree.run(&[]).commit_tree(&format!("{}^{{tree}}", base.onto), &[&base.onto, left_out])
    }

    fn explain(&self, error: anyhow::Error, base: &Base) -> anyhow::Error {
        let index = self.git(&["ls-files", "-z", "-v", "--unmerged"]).bytes().unwrap_or_default();
        let mut files: Vec<PathBuf> = list_index(&index).map(|listed| listed.path.into()).collect();
        files.dedup();
        if files.is_empty() {
            return error.context(format!("git cannot put it on {}", base.name));
        }
        Obstacle::Conflict { base: base.name.clone(), files, left_out: base.left_out.clone() }.into()
    }

    fn head(&self) -> anyhow::Result<String> {
        self.git(&["rev-parse", "--verify", "HEAD"]).text()
    }

    fn git(&self, arguments: &[&str]) -> Run<'a> {
        let top = self.own_files.as_ref().unwrap_or(&self.worktree.top);
        let few_files = FEW_FILES.into_iter().filter(|_| self.own_files.is_some());
        let settings = SETTINGS.into_iter().chain(few_files).flat_map(|setting| ["-c", setting]);
        let mut git = self.worktree.git.run_as_typed(top, "git", &[]).given_time_to_end().args(settings);
        if self.own_files.is_some() {
            git = git.env("GIT_OPTIONAL_LOCKS", "0").try_args(self.worktree.without_hooks());
        }
        git.args(arguments).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", top)
    }
}

impl Drop for Workbench<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.git_dir);
    }
}
