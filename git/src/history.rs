//! Branches, commits, and the reflogs that say how they came to be here.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use pictl_protocol::time::Timestamp;

use crate::Git;

const USUAL_DEFAULT_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
/// The names that remotes usually have, the one that is most likely the user's own first.
const USUAL_REMOTES: [&str; 2] = ["origin", "upstream"];

/// A line of a reflog.
#[derive(Clone)]
pub(crate) struct Move {
    pub commit: String,
    /// To the second.
    pub at: Timestamp,
    pub message: String,
}

/// A local branch, or a remote's.
pub(crate) struct Branch {
    /// Such as `refs/remotes/origin/main`.
    pub full_name: String,
    pub commit: String,
    /// What the branch tracks or, for a remote's `HEAD`, stands for. Empty if nothing.
    pub follows: String,
}

impl Move {
    /// What comes before the colon, such as `commit (amend)` or `pull --rebase (pick)`.
    pub fn action(&self) -> &str {
        self.message.split(": ").next().unwrap_or_default()
    }

    /// Whether the move made its commit. Any message that is not known to say otherwise counts, so that no work is missed.
    pub fn made_it(&self) -> bool {
        let (action, detail) = self.message.split_once(": ").unwrap_or((&self.message, ""));
        let verb = action.split(' ').next().unwrap_or_default();
        let only_moves = ["", "checkout", "reset", "clone", "initial", "branch", "Branch", "fetch"].contains(&verb)
            || ["(start)", "(finish)", "(abort)", "(reset)"].iter().any(|step| action.ends_with(step))
            || action == "rebase" && detail.starts_with("checkout ")
            || verb != "commit"
                && !action.ends_with(')')
                && detail.to_lowercase().split(" (").next() == Some("fast-forward");
        !only_moves
    }

    /// Whether the move is part of a rebase.
    pub fn is_rebase_step(&self) -> bool {
        self.action().ends_with(')') && !self.action().starts_with("commit")
    }
}

impl Branch {
    pub fn is_local(&self) -> bool {
        self.full_name.starts_with("refs/heads/")
    }

    /// `main`, also for a remote's.
    pub fn name(&self) -> &str {
        short_name(&self.full_name)
    }
}

impl Git<'_> {
    /// The commit that `revision` names, if there is one.
    pub(crate) fn commit(&self, folder: &Path, revision: &str) -> anyhow::Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.run(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).answer()
    }

    /// The lines of each reflog, the latest first. `options` go to git itself.
    pub(crate) fn reflog(&self, folder: &Path, options: &[&str], refs: &[&str]) -> anyhow::Result<Vec<Move>> {
        let log = ["log", "--walk-reflogs", "--ignore-missing", "--date=unix", "--format=%H %gd %gs"];
        let listing = self.run(folder, options).args(log).args(refs).args(["--"]).text()?;
        Ok(listing.lines().filter_map(parse_move).collect())
    }

    /// The local branches of these names, and each remote's.
    pub(crate) fn branches_named(&self, folder: &Path, names: &[&str]) -> anyhow::Result<Vec<Branch>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let patterns = names.iter().flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")]);
        // A pattern also matches all that is below it.
        Ok(self.branches(folder, patterns)?.into_iter().filter(|branch| names.contains(&branch.name())).collect())
    }

    pub(crate) fn branches(
        &self,
        folder: &Path,
        patterns: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> anyhow::Result<Vec<Branch>> {
        let format = "--format=%(refname) %(objectname) %(upstream)%(symref)";
        let listing = self.run(folder, &["for-each-ref", format]).args(patterns).text()?;
        let parse = |line: &str| {
            let [full_name, commit, follows] = line.split(' ').map(String::from).collect::<Vec<_>>().try_into().ok()?;
            Some(Branch { full_name, commit, follows })
        };
        Ok(listing.lines().filter_map(parse).collect())
    }

    /// The name of the branch on which a repository's work ends up, if it has one.
    pub(crate) fn default_branch(&self, folder: &Path) -> anyhow::Result<Option<String>> {
        let found = self.branches_named(folder, &[&["HEAD"], &USUAL_DEFAULT_BRANCHES[..]].concat())?;
        let head_of = |remote| found.iter().find(|branch| branch.full_name == format!("refs/remotes/{remote}/HEAD"));
        let of_remote = USUAL_REMOTES.into_iter().find_map(head_of).map(|head| short_name(&head.follows));
        let usual =
            || USUAL_DEFAULT_BRANCHES.into_iter().find(|name| found.iter().any(|branch| branch.name() == *name));
        Ok(of_remote.filter(|name| !name.is_empty()).or_else(usual).map(String::from))
    }
}

/// The commits that were made by any of `moves`.
pub(crate) fn made_by(moves: &[Move]) -> HashSet<&str> {
    moves.iter().filter(|step| step.made_it()).map(|step| step.commit.as_str()).collect()
}

/// A branch's name without `refs/heads/`, or `refs/remotes/` and its remote.
pub(crate) fn short_name(full_name: &str) -> &str {
    let of_remote = || Some(full_name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
    full_name.strip_prefix("refs/heads/").or_else(of_remote).unwrap_or(full_name)
}

/// Each branch that was left in `folder`, with the time, the latest first. `None` stands for a detached `HEAD`.
pub fn branches_left(git: &Git, folder: &Path) -> anyhow::Result<Vec<(Timestamp, Option<String>)>> {
    let moves = git.reflog(folder, &[], &["--grep-reflog=^checkout: ", "--max-count=2000", "HEAD"])?;
    let left = |step: &Move| {
        let (name, _) = step.message.strip_prefix("checkout: moving from ")?.split_once(' ')?;
        let is_commit = name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        Some((step.at, (!is_commit).then(|| name.into())))
    };
    Ok(moves.iter().filter_map(left).collect())
}

/// `line` is such as `ID HEAD@{1798218679} checkout: moving from main to fix`.
fn parse_move(line: &str) -> Option<Move> {
    let (commit, rest) = line.split_once(' ')?;
    let (seconds, message) = rest.split_once("@{")?.1.split_once('}')?;
    let at = Timestamp(seconds.parse::<u64>().ok()?.checked_mul(1000)?);
    Some(Move { commit: commit.into(), at, message: message.trim_start().into() })
}
