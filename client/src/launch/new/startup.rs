//! Follows a new agent from its shell's prompt until it has taken its own, and says why if it does not get there.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use pictl_agents::about;
use pictl_protocol::agent::{AgentKind, Verb};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Begin, Delivery, List, Rename, looks_like_command};
use pictl_protocol::record::Launch;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use pictl_protocol::status::Reason;
use pictl_view::receipts::SENT_AS_TEXT;

use super::Started;
use crate::clock::Stopwatch;
use crate::daemon::Daemon;
use crate::launch::PaneStart;

const CALL_TIMEOUT: Duration = Duration::from_secs(20);
/// One Pi needs two seconds, but twenty may be sharing two cores.
const AGENT_TIMEOUT: Duration = Duration::from_secs(120);
const USUAL_START_TIME: Duration = Duration::from_secs(15);
/// A Pi that seems to have no key may yet find one.
const UNCONFIRMED_WAIT: Duration = Duration::from_secs(5);

/// The context of a failure after which the agent may be at work, so that its start must not be undone.
#[derive(Debug, thiserror::Error)]
#[error("{0} stays open, and may still run the prompt")]
pub struct LeftOpen(String);

pub struct Startup<'a> {
    pub agent: AgentKind,
    pub shell: PaneStart<'a>,
    pub daemon: &'a mut Daemon,
    pub is_cancelled: &'a AtomicBool,
    /// Whether the agent had a question open at the last look.
    pub was_asking: bool,
    /// The agent is alive and may have the prompt, so a failure must not be undone.
    pub may_be_working: bool,
}

impl Startup<'_> {
    /// `name` is for an agent that has no option for one.
    pub fn run(&mut self, launch: Launch, prompt: Option<String>, name: Option<&str>) -> anyhow::Result<Started> {
        self.shell.run(|_| check_not_cancelled(self.is_cancelled).map(|()| true))?;
        let row = self.wait_for_row()?;
        if let Some(name) = name {
            // This comes before the prompt, or the agent would put a name of its own over it.
            self.call(&Rename { target: (&row.id).into(), name: name.into() })?;
        }
        let hint = prompt.as_deref().is_some_and(looks_like_command).then(|| SENT_AS_TEXT.into());
        let outcome = self.give_prompt(&row, launch, prompt);
        let outcome = outcome.map(|started| Started { notes: Vec::from_iter(hint), ..started });
        let left_open = || LeftOpen(format!("{} {}", self.agent, row.id.short()));
        if self.may_be_working { outcome.with_context(left_open) } else { outcome }
    }

    /// Waits for a row that has a link, which a Pi makes at its first session or question.
    fn wait_for_row(&mut self) -> anyhow::Result<Arc<Instance>> {
        let waiting = Stopwatch::start();
        loop {
            let rows = self.call(&List::default())?.instances;
            let has_link = |row: &Instance| {
                let has_begun = row.session_id.is_some() || row.is_asking();
                let is_ready = row.can.contains(&Verb::Send) && row.reason != Some(Reason::Starting);
                if about(&row.agent).has_extension { has_begun } else { is_ready }
            };
            if let Some(row) = rows.into_iter().find(|row| self.shell.has(row) && has_link(row)) {
                return Ok(row);
            }
            ensure!(!self.shell.has_ended(), self.with_last_words("did not start"));
            // A wrapper may ask for a password, and the agent may ask something before it loads our plugin.
            if waiting.elapsed() > USUAL_START_TIME {
                self.shell.tell_if_asking(&waiting, false)?;
            }
            self.pause(&waiting, &format!("{} did not report that it had started", self.agent))?;
        }
    }

    fn give_prompt(&mut self, agent: &Instance, launch: Launch, prompt: Option<String>) -> anyhow::Result<Started> {
        self.may_be_working = prompt.is_some();
        let mut begin = Begin { id: agent.id.clone(), launch, prompt };
        let waiting = Stopwatch::start();
        let mut since_unconfirmed: Option<Stopwatch> = None;
        loop {
            let delay = match self.call(&begin) {
                Ok(begun) => {
                    // The agent has it now, and a megabyte need not be sent again.
                    begin.prompt = None;
                    if let Some(started) = self.started(agent, begun.delivery)? {
                        return Ok(started);
                    }
                    if begun.delivery == Some(Delivery::Unconfirmed) && begun.lacks_model {
                        self.wait_for_unconfirmed(since_unconfirmed.get_or_insert_with(Stopwatch::start))?;
                    }
                    format!("{} did not take the prompt", self.agent)
                }
                Err(error) => self.check_may_repeat(error)?,
            };
            if self.shell.has_ended() {
                self.may_be_working = false;
                bail!(self.with_last_words("ended as it started"));
            }
            self.pause(&waiting, &delay)?;
        }
    }

    /// `None` while there is more to wait for.
    fn started(&mut self, agent: &Instance, delivery: Option<Delivery>) -> anyhow::Result<Option<Started>> {
        let rows = self.call(&List::default())?.instances;
        let Some(row) = rows.into_iter().find(|row| row.id == agent.id && row.launch.is_some()) else {
            return Ok(None);
        };
        let was_asking = std::mem::replace(&mut self.was_asking, row.is_asking());
        let is_done = match delivery {
            None | Some(Delivery::Delivered | Delivery::Answered) => true,
            // `delivery` is older than the row, so a question that is new may come from the prompt itself.
            Some(Delivery::Queued | Delivery::Unconfirmed) => was_asking && row.is_asking(),
            Some(Delivery::Withdrawn) => bail!("the prompt was taken back into {}'s editor", self.agent),
        };
        let holds_prompt = delivery == Some(Delivery::Queued);
        Ok(is_done.then(|| Started { row, holds_prompt, notes: Vec::new() }))
    }

    /// Pi drops a prompt if it has no model or no key, and says so only on its screen.
    fn wait_for_unconfirmed(&mut self, waiting: &Stopwatch) -> anyhow::Result<()> {
        if waiting.elapsed() > UNCONFIRMED_WAIT {
            self.may_be_working = false;
            bail!(self.with_last_words("did not take the prompt"));
        }
        Ok(())
    }

    /// Returns the error's words if it may pass, as when the agent has yet to find a daemon that was restarted.
    fn check_may_repeat(&mut self, error: Error) -> anyhow::Result<String> {
        if !matches!(error.kind(), ErrorKind::InvalidParams | ErrorKind::TooLarge) {
            return Ok(error.message);
        }
        self.may_be_working = false;
        Err(error.into())
    }

    fn call<M: Method>(&mut self, request: &M) -> Result<M::Output, Error> {
        let answer = self.daemon.call_across_restarts(request, Some(Instant::now() + CALL_TIMEOUT))?;
        answer.ok_or_else(|| {
            Error::new(ErrorKind::Timeout, "the daemon or the agent is not answering; run: pictl doctor")
        })
    }

    fn with_last_words(&self, what_it_did: &str) -> String {
        self.shell.with_last_words(&format!("{} {what_it_did}", self.agent))
    }

    /// Sleeps until the next look. `delay` says what was wrong, should the time be up.
    fn pause(&self, waiting: &Stopwatch, delay: &str) -> anyhow::Result<()> {
        check_not_cancelled(self.is_cancelled)?;
        self.shell.check_time(waiting, AGENT_TIMEOUT, delay)?;
        waiting.pause();
        Ok(())
    }
}

pub fn check_not_cancelled(is_cancelled: &AtomicBool) -> anyhow::Result<()> {
    ensure!(!is_cancelled.load(Ordering::Relaxed), "the start was cancelled");
    Ok(())
}
