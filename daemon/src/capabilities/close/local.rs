//! Closing agents of this machine: the checks, their exit, the checks again, and their worktrees.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_os::process::{Process, raw_pid};
use pictl_protocol::ids::Pid;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::instances::{Close, Closed, UnsentText};
use pictl_protocol::methods::link::{Closing, LinkClose};
use pictl_protocol::record::Record;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Status;
use pictl_tmux::{Cause, Server};
use rustix::process::{Signal, kill_process};
use tokio::time::timeout;

use super::Closer;
use super::users::{Closers, Users};
use super::worktree::{self, WorktreeToRemove};
use crate::blocking::{change_paths, read_paths};
use crate::sources::process_exit::exited;

/// Pi waits for every extension's shutdown handler.
const EXIT_TIMEOUT: Duration = Duration::from_secs(60);
/// The agents that an agent has started end a moment after it.
const CHILD_EXIT_TIMEOUT: Duration = Duration::from_secs(5);
const SIGNAL_TIMEOUT: Duration = Duration::from_secs(2);
/// A row goes a moment after its process.
const ROW_TIMEOUT: Duration = Duration::from_secs(1);

/// An agent that has passed the checks.
pub struct Plan {
    row: Arc<Instance>,
    worktree: Option<WorktreeToRemove>,
    pub outcome: Closed,
}

impl Closer {
    /// The outcomes are in the order of `rows`. `caller` is the process that asks.
    pub(super) async fn close_here(
        &self,
        rows: &[Arc<Instance>],
        request: &Close,
        caller: Option<Pid>,
    ) -> Result<Vec<Closed>, Error> {
        // A second close would check, and report on, what the first is in the middle of removing.
        let _turn = self.turns.take(rows.iter().map(|row| row.id.clone()).collect()).await;
        let closing = self.closers(rows, caller);
        let mut plans = self.plan(rows, request, &closing).await?;
        if !request.dry_run {
            plans.iter().try_for_each(|plan| worktree::check_ignored(&plan.outcome.ignored, request))?;
            join_all(plans.iter_mut().map(|plan| self.end(plan, request.force, &closing))).await;
            self.forget_entries(&mut plans).await;
            self.remove_worktrees(&mut plans, request, &closing).await;
        }
        Ok(plans.into_iter().map(|plan| plan.outcome).collect())
    }

    pub(super) fn closers(&self, rows: &[Arc<Instance>], caller: Option<Pid>) -> Closers {
        let leaving = self.services.live_list.rows(|_| true).into_iter().filter(|row| self.ends_with(row, rows));
        Closers::of(leaving.filter_map(|row| self.services.live_list.process(&row.id)).collect(), caller)
    }

    pub(super) async fn plan(
        &self,
        rows: &[Arc<Instance>],
        request: &Close,
        closing: &Closers,
    ) -> Result<Vec<Plan>, Error> {
        let mut plans = Vec::new();
        for row in rows {
            let Closing { dropped } =
                self.check_may_end(row, request.force, closing).await.map_err(|error| about(row, error))?;
            let name = Some(pictl_view::list::cells::stored_name(row));
            let outcome = Closed { id: row.id.clone(), name, dropped, ..Closed::default() };
            plans.push(Plan { row: row.clone(), worktree: None, outcome });
        }
        if !request.worktree {
            return Ok(plans);
        }
        for plan in &mut plans {
            let (row, home) = (plan.row.clone(), self.services.home.clone());
            let worktree = read_paths(move |disk| WorktreeToRemove::of(disk, &home, &row))
                .await
                .map_err(|error| about(&plan.row, error))?;
            plan.outcome.worktree = Some(worktree.top.to_string_lossy().into_owned());
            plan.worktree = Some(worktree);
        }
        let users = self.users(rows, closing).await?;
        for worktree in distinct_worktrees(&plans) {
            let (checked, users) = (worktree.clone(), users.clone());
            let ignored = read_paths(move |disk| checked.check(disk, &users)).await?;
            for plan in plans.iter_mut().filter(|plan| plan.is_in(&worktree)) {
                plan.outcome.ignored.clone_from(&ignored);
            }
        }
        Ok(plans)
    }

    async fn check_may_end(&self, row: &Instance, force: bool, closing: &Closers) -> Result<Closing, Error> {
        if self.services.live_list.row(&row.id).is_none() {
            return Err(Error::new(ErrorKind::NotFound, "it has already ended"));
        }
        if !force && row.children.running + row.children.dialog + row.children.awaiting_reply > 0 {
            return Err(Error::new(
                ErrorKind::Busy,
                "agents that it started are working; wait for them, or add --force",
            ));
        }
        if closing.ends_by_signal(row) {
            let was_idle = |record: &Record| {
                record.status != Status::Running && record.question.is_none() && record.queued.unwrap_or(0) == 0
            };
            let may_end = force || self.services.live_list.with_record(&row.id, was_idle).unwrap_or(false);
            let busy =
                || Error::new(ErrorKind::Busy, "it was suspended at work; type `fg` in its pane, or add --force");
            return may_end.then(|| Closing { dropped: Vec::new() }).ok_or_else(busy);
        }
        self.links.call_once(&row.id, |expires_at| LinkClose { force, dry_run: true, expires_at }).await
    }

    pub(super) async fn end(&self, plan: &mut Plan, force: bool, closing: &Closers) {
        let row = &plan.row;
        let by_signal = closing.ends_by_signal(row);
        let mut outcome = match self.services.live_list.process(&row.id).filter(|_| by_signal) {
            Some(process) => {
                self.services.history.expect_close(&row.id);
                end_suspended(process).await
            }
            None => self.shut_down(row, force, &mut plan.outcome.dropped).await,
        };
        plan.outcome.exited = outcome.is_ok();
        if plan.outcome.exited {
            let _ = timeout(ROW_TIMEOUT, self.links.when_gone(&row.id)).await;
        }
        // A suspended agent cannot say whether it has a draft, so the pane that shows one stays.
        let has_own_pane = row.launch.as_ref().is_some_and(|launch| launch.made_pane) && !by_signal;
        if let Some(at) = row.tmux.as_ref().filter(|_| has_own_pane && plan.outcome.exited) {
            outcome = self.close_pane(row, at).await;
        }
        plan.outcome.error = outcome.err().map(|error| about(row, error));
    }

    /// `dropped` has what the checks found, and is given what is really dropped.
    async fn shut_down(&self, row: &Instance, force: bool, dropped: &mut Vec<UnsentText>) -> Result<(), Error> {
        let Some(process) = self.services.live_list.process(&row.id) else { return Ok(()) };
        match self.links.call_once(&row.id, |expires_at| LinkClose { force, dry_run: false, expires_at }).await {
            Ok(closing) => *dropped = closing.dropped,
            // It may exit before it has answered.
            Err(error) if error.kind() == ErrorKind::Disconnected => {}
            Err(error) => {
                dropped.clear();
                return Err(error);
            }
        }
        timeout(EXIT_TIMEOUT, exited(process)).await.map_err(|_| {
            let message = "it was told to end, and may still, but is there a minute later; look at its pane";
            Error::new(ErrorKind::Timeout, message)
        })
    }

    /// An agent that was killed on its way out has not removed its own restore entry.
    pub(super) async fn forget_entries(&self, plans: &mut [Plan]) {
        let ended: Vec<_> = plans.iter().filter(|plan| plan.outcome.exited).map(|plan| plan.row.id.clone()).collect();
        let Err(error) = self.restorer.forget_entries_of(&ended).await else { return };
        for plan in plans.iter_mut().filter(|plan| plan.outcome.exited) {
            plan.outcome.error.get_or_insert_with(|| error.clone());
        }
    }

    /// A pane that has another agent in it, such as a suspended one, is left open.
    async fn close_pane(&self, row: &Instance, at: &Location) -> Result<(), Error> {
        let is_same_pane = |other: &Location| other.socket == at.socket && other.pane == at.pane;
        let shares_pane = |other: &Instance| {
            other.host.is_none() && other.id != row.id && other.tmux.as_ref().is_some_and(is_same_pane)
        };
        if !self.services.live_list.rows(shares_pane).is_empty() {
            return Ok(());
        }
        let location = at.clone();
        match self.services.tmux.run(&at.socket, move |server| kill_pane_if_there(server, &location)).await {
            Err(error) if error.cause != Cause::NotRunning => {
                Err(Error::new(ErrorKind::Tmux, format!("it has ended, but its pane is still open: {error}")))
            }
            _ => Ok(()),
        }
    }

    async fn remove_worktrees(&self, plans: &mut [Plan], request: &Close, closing: &Closers) {
        for worktree in distinct_worktrees(plans) {
            let removed = self.remove_worktree(worktree.clone(), request.clone(), closing).await;
            for Plan { outcome, .. } in plans.iter_mut().filter(|plan| plan.is_in(&worktree)) {
                outcome.removed = removed.is_ok();
                outcome.moved = removed.clone().unwrap_or_default();
                outcome.error = outcome.error.take().or(removed.clone().err());
            }
        }
    }

    pub(super) async fn remove_worktree(
        &self,
        worktree: WorktreeToRemove,
        request: Close,
        closing: &Closers,
    ) -> Result<Vec<String>, Error> {
        // One that stays is then found in the worktree, which is kept.
        let _ = timeout(CHILD_EXIT_TIMEOUT, join_all(closing.agents.iter().copied().map(exited))).await;
        let users = self.users(&[], closing).await?;
        change_paths(move |disk| worktree.remove(disk, &users, &request)).await
    }

    /// Whatever may need a worktree, and does not end with the agents in `rows`.
    pub(super) async fn users(&self, rows: &[Arc<Instance>], closing: &Closers) -> Result<Users, Error> {
        self.services.live_list.load_changed_records();
        self.services.live_list.poll_now().await;
        self.services.live_list.check_complete()?;
        let others =
            self.services.live_list.rows(|row| row.host.is_none()).into_iter().filter(|row| !self.ends_with(row, rows));
        let listings = self.services.tmux.listings();
        let panes = listings.values().flat_map(|listing| &listing.panes);
        Ok(Users {
            agents: others.filter_map(|row| Some((self.services.live_list.process(&row.id)?, row))).collect(),
            // A task has the conversations of its interrupted agents, and can bring them back itself.
            entries: if closing.is_for_task { Vec::new() } else { self.restorer.folders_needed().await? },
            panes: panes.map(|(id, pane)| (pane.pid, id.clone())).collect(),
            closing: closing.clone(),
            have_ended: rows.is_empty(),
        })
    }

    /// Whether `row` is one of `closing`, or was started by one.
    fn ends_with(&self, row: &Arc<Instance>, closing: &[Arc<Instance>]) -> bool {
        let mut family = self.services.live_list.self_and_ancestors(row);
        family.any(|member| closing.iter().any(|closing| closing.id == member.id))
    }
}

impl Plan {
    fn is_in(&self, worktree: &WorktreeToRemove) -> bool {
        self.worktree.as_ref().is_some_and(|own| own.top == worktree.top)
    }
}

/// Each worktree once, with the copies that were made for any of the agents in it.
fn distinct_worktrees(plans: &[Plan]) -> Vec<WorktreeToRemove> {
    let mut distinct: Vec<WorktreeToRemove> = Vec::new();
    for worktree in plans.iter().filter_map(|plan| plan.worktree.as_ref()) {
        match distinct.iter_mut().find(|known| known.top == worktree.top) {
            Some(known) => known.copied.extend(worktree.copied.iter().cloned()),
            None => distinct.push(worktree.clone()),
        }
    }
    distinct
}

/// Once it goes on, it may be stopped again as soon as it touches its terminal.
async fn end_suspended(process: Process) -> Result<(), Error> {
    for (signals, wait) in [([Signal::TERM, Signal::CONT], SIGNAL_TIMEOUT), ([Signal::KILL; 2], EXIT_TIMEOUT)] {
        if let Some(pid) = process.reread().and_then(|process| raw_pid(process.pid)) {
            signals.into_iter().for_each(|signal| _ = kill_process(pid, signal));
        }
        if timeout(wait, exited(process)).await.is_ok() {
            return Ok(());
        }
    }
    Err(Error::new(ErrorKind::Timeout, "it was killed, but is there a minute later; look at its pane"))
}

fn kill_pane_if_there(server: &Server, at: &Location) -> Result<(), pictl_tmux::Error> {
    // A later server on the same socket gives the same id to another pane.
    if server.list()?.server_run() != at.into() {
        return Ok(());
    }
    server.kill_pane(&at.pane).or_else(|error| {
        let is_there = server.all_panes().is_ok_and(|panes| panes.iter().any(|pane| pane.id == at.pane));
        if is_there || matches!(error.cause, Cause::Timeout(_)) { Err(error) } else { Ok(()) }
    })
}

/// Says which of several agents an error is about.
fn about(row: &Instance, error: Error) -> Error {
    Error { message: format!("{}: {}", worktree::label(row), error.message), ..error }
}
