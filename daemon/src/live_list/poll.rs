//! Asks the sources that raise no events: every tmux server, and the process table.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use pictl_agents::Agent;
use pictl_os::process::Table;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use tokio::task::spawn_local;
use tokio::time::Instant;

use super::processes::apply_process_table;
use super::{LiveList, panes};
use crate::blocking::blocking;
use crate::sources::tmux_servers::ClaimedSockets;

/// A list or a jump is given answers no older than this.
pub const MAX_POLL_AGE: Duration = Duration::from_secs(2);

impl LiveList {
    /// Asks everything again, however recent the last answers are.
    pub async fn poll_now(self: &Rc<Self>) {
        self.poll_unless_begun_since(Instant::now()).await;
    }

    /// Asks everything, unless the last answers are recent.
    pub(super) async fn poll_if_old(self: &Rc<Self>) {
        let oldest = Instant::now().checked_sub(MAX_POLL_AGE).unwrap_or_else(Instant::now);
        self.poll_unless_begun_since(oldest.max(self.poll_needed_since.get())).await;
    }

    /// Asks everything only if some instance's pane has never been asked about.
    pub async fn poll_if_needed(self: &Rc<Self>) {
        self.poll_unless_begun_since(self.poll_needed_since.get()).await;
    }

    /// Keeps the rows in step with the answers that capabilities get from tmux.
    pub(super) async fn follow_tmux_answers(self: Rc<Self>) {
        loop {
            self.tmux.answered().await;
            self.apply_tmux_answers();
        }
    }

    pub(super) fn apply_tmux_answers(self: &Rc<Self>) {
        self.update(|state| state.facts.apply_tmux_answers(self.tmux.last_answers()));
    }

    async fn poll_unless_begun_since(self: &Rc<Self>, since: Instant) {
        let list = self.clone();
        let poll_once = async move {
            let mut last_began = list.poll_lock.lock().await;
            if last_began.is_none_or(|began| began < since) {
                *last_began = Some(Instant::now());
                list.poll().await;
            }
        };
        // It is a task of its own, so that a caller who leaves does not cut it short for the others.
        let _ = spawn_local(poll_once).await;
    }

    async fn poll(self: &Rc<Self>) {
        let set_up_agents = self.set_up_agents.clone();
        let reading = blocking(move || read_processes(&set_up_agents));
        let (table, ()) = tokio::join!(reading, self.tmux.query_all(self.claimed_sockets()));
        let problem = table.as_ref().err().map(|error| {
            let message =
                format!("cannot read the process table ({error}), so agents that report no status are not listed");
            Problem::new(Source::Processes, ProblemKind::Failed, message)
        });
        self.problems.set("processes", problem);
        self.update(|state| {
            state.facts.apply_tmux_answers(self.tmux.last_answers());
            if let Ok((table, lists_other_agents)) = &table {
                apply_process_table(&mut state.facts, table, *lists_other_agents, |pid| state.records.is_exiting(pid));
            }
            // A program may have begun to show an agent since the last look.
            panes::find_missing(&mut state.facts);
            state.records.check_all_heartbeats(&mut state.facts);
        });
    }

    fn claimed_sockets(&self) -> ClaimedSockets {
        let mut claimed = ClaimedSockets::new();
        for claim in self.state.borrow().facts.records().filter_map(|record| record.tmux.as_ref()) {
            claimed.entry(claim.socket.clone()).or_default().extend(claim.server_pid);
        }
        claimed
    }
}

/// Reads the table. Also says whether other agents without a record are to be listed, which they are once any has been set up.
#[expect(clippy::disallowed_methods, reason = "this path is in the home")]
fn read_processes(set_up_agents: &Path) -> std::io::Result<(Table, bool)> {
    let table = Table::read()?;
    let is_any_set_up = || std::fs::read_dir(set_up_agents).is_ok_and(|mut markers| markers.next().is_some());
    let has_others = table.all().filter_map(|found| Agent::running(found.program)).any(|it| !it.about().is_default);
    Ok((table, has_others && is_any_set_up()))
}
