//! Who else needs a worktree: another agent, any other process, or an agent that is yet to be restored.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use pictl_agents::is_shared_server;
use pictl_os::process::{self, Process, Program, Table, raw_pid};
use pictl_protocol::ids::{PaneId, Pid};
use pictl_protocol::instance::Instance;
use pictl_protocol::status::Reason;
use pictl_protocol::task_file::StoredTask;
use pictl_protocol::text::sanitize;
use rustix::process::getpgid;

use super::worktree::label;
use crate::blocking::Disk;

/// A process may be there only briefly, as git's own upkeep does, or be about to end with its agent.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(4);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The processes that take part in a close.
#[derive(Clone)]
pub struct Closers {
    /// The agents that are closed, and those that they have started.
    pub agents: Vec<Process>,
    /// The agents' shells, and the command that asks with all above it. These may stay in the folder.
    may_stay: HashSet<Pid>,
    caller: Option<Process>,
    pub is_for_task: bool,
}

#[derive(Clone)]
pub struct Users {
    pub agents: Vec<(Process, Arc<Instance>)>,
    /// The key and the folder of each restore entry.
    pub entries: Vec<(String, String)>,
    /// By the process that tmux started in each.
    pub panes: HashMap<Pid, PaneId>,
    pub closing: Closers,
    /// The closing agents should have gone by now, with all that they started.
    pub have_ended: bool,
}

impl Closers {
    /// Call it while the agents are alive, for afterwards nothing tells which shells were theirs.
    pub fn of(agents: Vec<Process>, caller: Option<Pid>) -> Self {
        let caller = caller.and_then(process::find);
        let mut may_stay: HashSet<_> = agents.iter().chain(&caller).flat_map(Process::ancestors).collect();
        may_stay.extend(caller.map(|caller| caller.pid));
        agents.iter().for_each(|agent| _ = may_stay.remove(&agent.pid));
        Self { agents, may_stay, caller, is_for_task: false }
    }

    /// The shells of a task's agents that have gone may stay too.
    pub fn for_task(&mut self, task: &StoredTask) {
        let shells = task.sessions.iter().flat_map(|session| &session.shells);
        let alive = shells.filter(|(pid, birth)| process::find(*pid).is_some_and(|found| found.birth == *birth));
        self.may_stay.extend(alive.map(|(pid, _)| pid));
        self.is_for_task = true;
    }

    pub fn ends_by_signal(&self, row: &Instance) -> bool {
        self.is_for_task && row.reason == Some(Reason::Suspended)
    }

    /// A process that works in `top`, and is neither one of these nor at or below one of `ending`.
    fn other_process_in(&self, table: &Table, top: &Path, ending: &[Process]) -> Option<Process> {
        let is_ending = |pid: &Pid| *pid == std::process::id() || ending.iter().any(|agent| agent.pid == *pid);
        let is_other = |found: &Process| {
            // tmux stays in the folder that it was started in, and does nothing there.
            let may_stay =
                found.program == Program::Tmux || self.may_stay.contains(&found.pid) || self.reads_answer(found);
            let above = table.ancestors(found);
            // Such a server keeps a folder's MCP servers long after its last terminal there has gone.
            let is_kept = || above.iter().filter_map(|pid| table.get(*pid)).any(|it| is_shared_server(&it));
            !may_stay && !above.iter().chain([&found.pid]).any(is_ending) && !is_kept()
        };
        table.working_in(top).filter(is_other).min_by_key(|found| found.birth)
    }

    /// Whether `other` is in the caller's pipeline, as the `jq` of `pictl close --json | jq` is.
    fn reads_answer(&self, other: &Process) -> bool {
        let Some(caller) = self.caller.filter(|caller| caller.parent == other.parent) else { return false };
        let is_in_its_job = getpgid(raw_pid(other.pid)).ok() == raw_pid(caller.pid);
        let is_pipe = |path: &PathBuf| path.to_string_lossy().starts_with("pipe:");
        is_in_its_job
            || process::open_files(other.pid)
                .first()
                .is_some_and(|input| is_pipe(input) && process::open_files(caller.pid).get(1) == Some(input))
    }
}

impl Users {
    /// Fails if any of them needs the worktree at `top`.
    pub fn check_none_in(&self, disk: &Disk, top: &Path) -> anyhow::Result<()> {
        let is_inside = |folder: &String| disk.real_path(Path::new(folder)).unwrap_or(folder.into()).starts_with(top);
        for (process, row) in &self.agents {
            // Its session's folder and its process's may differ, and both count.
            let is_there = row.cwd.as_ref().is_some_and(is_inside)
                || process::cwd(process.pid).is_some_and(|cwd| cwd.starts_with(top));
            ensure!(
                !is_there || process.reread().is_none(),
                "another {} uses it, {}; close that one too",
                row.agent,
                label(row)
            );
        }
        if let Some((key, _)) = self.entries.iter().find(|(_, folder)| is_inside(folder)) {
            bail!(
                "an agent that was cut off needs it; bring that back with `pictl restore`, or run: pictl restore --forget {key}"
            );
        }
        let ending = if self.have_ended { &[][..] } else { &self.closing.agents };
        let began = Instant::now();
        loop {
            let table = Table::read()?;
            let Some(found) = self.closing.other_process_in(&table, top, ending) else { return Ok(()) };
            ensure!(
                began.elapsed() < LEAVE_TIMEOUT,
                "{}; end that, or have it leave the folder",
                self.describe(&table, &found)
            );
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn describe(&self, table: &Table, found: &Process) -> String {
        let program = process::arguments(found.pid).into_iter().next().unwrap_or_default();
        let name = sanitize(program.rsplit('/').next().unwrap_or_default().trim_start_matches('-')).into_owned();
        let pane = table.ancestors(found).iter().chain([&found.pid]).find_map(|pid| self.panes.get(pid));
        let place = pane.map_or(String::new(), |pane| format!(", in pane {pane}"));
        format!("`{name:.40}` works in it (pid {}{place})", found.pid)
    }
}
