//! The worktree of an agent that is being closed. `pictl_git` decides whether it holds work. Everything here blocks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_agents::reach::is_sandboxed;
use pictl_git::removal::Removal;
use pictl_git::{Checkout, Git, Trust, some_of};
use pictl_protocol::home::Home;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Close;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task_file::{StoredTask, TaskFile};
use pictl_protocol::text::sanitize;

use super::users::Users;
use crate::blocking::Disk;

/// A linked worktree that is to be removed.
#[derive(Clone)]
pub struct WorktreeToRemove {
    /// The worktree's real path.
    pub top: PathBuf,
    /// The files that its agents' records name as copies.
    pub copied: Vec<String>,
    /// With the agent's variables, git ignores what it ignores for the user.
    trust: Trust,
    /// Its work is to be kept under this key, for this branch.
    discard: Option<(String, String)>,
}

impl WorktreeToRemove {
    /// Finds the worktree that an agent works in.
    pub fn of(disk: &Disk, home: &Home, row: &Instance) -> Result<Self, Error> {
        let find = || {
            let cwd = row.cwd.as_deref().context("its folder is not known")?;
            let trust = Trust::of_agent(home, &row.id, is_sandboxed(row.pid))?;
            let git = Git::in_background(disk).trusting(trust.clone());
            let checkout = Checkout::containing(&git, Path::new(cwd))
                .with_context(|| format!("git finds no worktree at {cwd}"))?;
            ensure!(checkout.is_linked(), "{} is the main checkout, which is never removed", checkout.top.display());
            let copied = row.launch.iter().flat_map(|launch| launch.copied.clone()).collect();
            Ok(Self { top: checkout.top, copied, trust, discard: None })
        };
        find().map_err(|error| Error::new(ErrorKind::Refused, format!("{error:#}; leave out --worktree")))
    }

    pub fn of_task(file: &TaskFile, task: &StoredTask, discard: Option<(String, String)>) -> Self {
        Self { top: task.folder.clone().into(), copied: Vec::new(), trust: Trust::of_tasks(file), discard }
    }

    /// Fails unless nothing but ignored files would be lost with it, and returns those.
    pub fn check(&self, disk: &Disk, users: &Users) -> Result<Vec<String>, Error> {
        self.when_checked(disk, users, |removal| Ok(removal.ignored))
    }

    /// Checks it again first. Returns where its saved conversations are now.
    pub fn remove(&self, disk: &Disk, users: &Users, request: &Close) -> Result<Vec<String>, Error> {
        // An agent that made its own worktree may remove that as it ends.
        if disk.exists(&self.top).is_ok_and(|exists| !exists) {
            return Ok(Vec::new());
        }
        self.when_checked(disk, users, |removal| {
            check_ignored(&removal.ignored, request)?;
            self.discard.iter().try_for_each(|(key, branch)| removal.keep_work(key, branch))?;
            Ok(removal.carry_out()?.iter().map(|path| path.to_string_lossy().into()).collect())
        })
    }

    fn when_checked<T>(
        &self,
        disk: &Disk,
        users: &Users,
        then: impl FnOnce(Removal) -> anyhow::Result<T>,
    ) -> Result<T, Error> {
        let git = Git::in_background(disk).trusting(self.trust.clone());
        let check = || {
            users.check_none_in(disk, &self.top)?;
            let checkout = Checkout::containing(&git, &self.top)?;
            ensure!(checkout.top == self.top, "git no longer takes it for a worktree");
            let closing: Vec<_> = users.closing.agents.iter().map(|agent| agent.pid).collect();
            let check = if self.discard.is_some() { Removal::check_to_discard } else { Removal::check };
            then(check(&checkout, &self.copied, &closing)?)
        };
        check().map_err(|reason| {
            let fate = if disk.exists(&self.top).unwrap_or(true) { "is kept" } else { "has gone" };
            Error::new(ErrorKind::Refused, format!("the worktree {} {fate}: {reason:#}", self.top.display()))
        })
    }
}

/// Fails unless the request allows all of `ignored` to be deleted.
pub fn check_ignored(ignored: &[String], request: &Close) -> Result<(), Error> {
    let allowed: HashSet<&String> = request.delete_ignored.iter().collect();
    let others: Vec<_> = ignored.iter().filter(|path| !allowed.contains(path)).collect();
    if others.is_empty() || request.delete_all_ignored {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Refused, format!("ignored files would be deleted without a yes: {}", some_of(&others))))
}

/// An agent, as a message names it.
pub fn label(row: &Instance) -> String {
    format!("{:.8} ({:.40})", row.id.as_str(), sanitize(&pictl_view::list::cells::stored_name(row)))
}
