//! What git says of an agent's folder. It runs in the agent's own surroundings, so that the service opens no project.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use pictl_git::work::{Beginning, Purpose, Request, Work};
use pictl_git::{Checkout, Git, Variables};
use pictl_os::process::Process;
use pictl_os::subprocess;
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::record::Changes;
use pictl_protocol::restore::{self, RestoreEntry};
use pictl_protocol::time::Timestamp;
use pictl_protocol::versioned;
use serde::{Deserialize, Serialize};

const TIMEOUT: Duration = Duration::from_secs(30);
/// An agent's first record may reach the disk after its beginning does.
const KEPT_AT_LEAST: Duration = Duration::from_secs(60 * 60);

/// What the plugin says.
#[derive(Clone, Deserialize)]
pub struct Agent {
    id: InstanceId,
    cwd: PathBuf,
    started_at: Timestamp,
    launch_base: Option<String>,
    restored_from: Option<InstanceId>,
}

/// The record's keys of these names. All are null outside a checkout.
#[derive(Default, Serialize)]
pub struct Counted {
    project: Option<String>,
    repo: Option<String>,
    branch: Option<String>,
    checkout: Option<String>,
    in_worktree: bool,
    changes: Option<Changes>,
    changes_unknown: Option<String>,
    /// The commit that they were counted against. This and the rest are in no record.
    base: Option<String>,
    /// A file that changes when another branch is checked out.
    head_file: Option<String>,
    /// The processor time that git has used. Unlike the time on the clock, it does not grow on a busy machine.
    cost_ms: u128,
}

/// Fails only if it is not known whether the folder is in a checkout.
pub fn count(home: &Home, process: &Process, agent: &Agent) -> anyhow::Result<Counted> {
    let began = Instant::now();
    let is_wanted = || began.elapsed() < TIMEOUT && std::os::unix::process::parent_id() == process.pid;
    let git = Git::in_background(&is_wanted);
    let Some(checkout) = Checkout::around(&git, &agent.cwd)? else { return Ok(Counted::default()) };
    let branch = checkout.branch_or_commit()?;
    let changes = count_in(home, &checkout, agent);
    let too_slow = || format!("git took over {} seconds", TIMEOUT.as_secs());
    Ok(Counted {
        project: Some(checkout.name()),
        repo: Some(checkout.repository_name()),
        branch,
        checkout: Some(checkout.top.to_string_lossy().into()),
        in_worktree: checkout.is_linked(),
        changes_unknown: changes
            .as_ref()
            .err()
            .map(|error| if is_wanted() { format!("{error:#}") } else { too_slow() }),
        changes: changes.as_ref().ok().map(|(changes, _)| *changes),
        base: changes.ok().map(|(_, base)| base),
        head_file: Some(checkout.head_file()?.to_string_lossy().into()),
        cost_ms: subprocess::time_used().as_millis(),
    })
}

/// Counts the changes, and returns their base too.
fn count_in(home: &Home, checkout: &Checkout, agent: &Agent) -> anyhow::Result<(Changes, String)> {
    let stored = Beginning::stored(home, &agent.id)?;
    let predecessor = agent.restored_from.as_ref().filter(|_| stored.is_none());
    let inherited = predecessor.map_or(Ok(None), |id| Beginning::stored(home, id))?;
    let mut beginning = stored.clone().or(inherited).unwrap_or_else(|| Beginning::at(agent.started_at));
    beginning.variables = Variables::default();

    let request =
        Request { purpose: Purpose::Count, all: false, launch_base: agent.launch_base.as_deref(), max_files: None };
    let changes = Work::of(checkout, &mut beginning, &request).and_then(|work| Ok((work.count()?, work.base)));
    if stored.as_ref() != Some(&beginning) {
        beginning.save(home, &agent.id)?;
    }
    if stored.is_none() {
        // The next agent to begin tries again.
        let _ = forget_ended(home);
    }
    changes
}

/// Deletes the beginnings of the agents that are not live, and will not be restored.
fn forget_ended(home: &Home) -> anyhow::Result<()> {
    let is_old = |path: &PathBuf| {
        let saved_at = path.metadata().and_then(|found| found.modified());
        saved_at.is_ok_and(|saved_at| Timestamp::now().since(saved_at.into()) > KEPT_AT_LEAST)
    };
    let mut unneeded: HashSet<_> = versioned::json_files(&home.beginnings())?.into_iter().filter(is_old).collect();
    if unneeded.is_empty() {
        return Ok(());
    }
    for record in versioned::json_files(&home.live())? {
        let name = record.file_stem().unwrap_or_default().to_string_lossy();
        unneeded.remove(&home.beginning(&name.split_once('-').unwrap_or_default().1.into()));
    }
    for path in versioned::json_files(&home.restore())? {
        let entry = versioned::load::<RestoreEntry>(&path, restore::VERSION)?;
        entry.iter().for_each(|entry| _ = unneeded.remove(&home.beginning(&entry.instance)));
    }
    Ok(unneeded.iter().try_for_each(fs::remove_file)?)
}
