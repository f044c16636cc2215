//! Waiting until agents are in a wanted state, and have no work left that their status does not show.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use pictl_protocol::agent::Verb;
use pictl_protocol::filter::StatusPattern;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::{Pending, WaitMany, WaitOutcome, WaitUntil, Waited};
use pictl_protocol::methods::link::{LinkMail, LinkPending};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::status::{Reason, Status, describe};
use tokio::time::timeout;

use super::Talk;
use super::cycles::Awaited;
use crate::capabilities::link::exited;
use crate::live_list::TextMatch;
use crate::server::Call;
use crate::services::Services;
use crate::sources::process_exit;

const MAX_IDS: usize = 1000;
/// Even the shortest wait leaves a settled agent the time to say that it has nothing queued.
const MIN_TIMEOUT_MS: u64 = 250;
/// Work that an agent gives up before it has begun changes no row, so the agent is asked again.
const ASK_INTERVAL: Duration = Duration::from_millis(200);

pub async fn wait(talk: &Rc<Talk>, call: &Call, request: WaitUntil) -> Result<Arc<Instance>, Error> {
    let WaitUntil { target, until, timeout_ms } = request;
    let row = talk.resolve(&target, TextMatch::Anywhere).await?;
    let request = WaitMany { ids: vec![row.id.clone()], until, timeout_ms, ..WaitMany::default() };
    match wait_many(talk, call, request).await?.pop() {
        Some(Waited { outcome: WaitOutcome::Reached, instance: Some(row), .. }) => Ok(row),
        Some(Waited { outcome: WaitOutcome::Waiting, instance, waiting_on, .. }) => {
            let row = instance.unwrap_or(row);
            let message = format!("timed out; that {} is still {}", row.agent, describe(row.status, row.reason));
            let details = ErrorDetails { instance: Some(row), waiting_on, ..ErrorDetails::default() };
            Err(Error::new(ErrorKind::Timeout, message).with_details(details))
        }
        _ => Err(exited(&row.agent)),
    }
}

pub async fn wait_many(talk: &Rc<Talk>, call: &Call, mut request: WaitMany) -> Result<Vec<Waited>, Error> {
    if request.ids.len() > MAX_IDS {
        return Err(Error::new(ErrorKind::TooLarge, "that is over 1,000 agents; wait for them in parts"));
    }
    if request.until.is_empty() && !request.exited {
        request.until.push(StatusPattern::Idle);
    }
    talk.services.live_list.refresh().await;
    let awaited = Awaited::until_done(request.ids.clone(), request.any);
    let watches: Vec<_> = request.ids.iter().map(|id| Watch::new(talk, &request, id)).collect();
    let until_ended = async {
        let mut open: FuturesUnordered<_> = watches.iter().map(Watch::until_ended).collect();
        while let Some(ended) = open.next().await.transpose()? {
            awaited.forget(ended);
            if request.any {
                break;
            }
        }
        Ok(())
    };
    let guarded = talk.cycles.refuse_endless(call, &awaited, until_ended);
    let timeout_ms = request.timeout_ms.map(|timeout_ms| timeout_ms.max(MIN_TIMEOUT_MS));
    call.with_timeout(timeout_ms, guarded).await.transpose()?;
    Ok(watches.into_iter().map(|watch| watch.state.into_inner()).collect())
}

/// The wait for one agent.
struct Watch<'a> {
    talk: &'a Talk,
    request: &'a WaitMany,
    id: &'a InstanceId,
    state: RefCell<Waited>,
}

impl<'a> Watch<'a> {
    fn new(talk: &'a Talk, request: &'a WaitMany, id: &'a InstanceId) -> Self {
        let state = Waited { id: id.clone(), outcome: WaitOutcome::Waiting, waiting_on: None, instance: None };
        Self { talk, request, id, state: RefCell::new(state) }
    }

    /// Returns the id, so that the caller can tell which of many has ended.
    async fn until_ended(&self) -> Result<&InstanceId, Error> {
        let Services { live_list, hosts, .. } = &*self.talk.services;
        let id = self.id.clone();
        let changes = live_list.subscribe(move |row| row.id == id || row.parent.as_ref() == Some(&id));
        let process = live_list.process(self.id);
        loop {
            match live_list.row(self.id) {
                Some(row) if self.has_reached(&row).await? => {
                    self.state.borrow_mut().outcome = WaitOutcome::Reached;
                    if row.status != Status::Running {
                        self.recount(&row).await;
                    }
                    return Ok(self.id);
                }
                Some(_) => {}
                None if hosts.is_on_silent_host(self.id) => self.note(Some(Pending::NoAnswer)),
                None => break,
            }
            let pause = if self.must_ask_again() { ASK_INTERVAL } else { Duration::MAX };
            let _ = timeout(pause, changes.next()).await;
        }
        self.note(None);
        if let Some(process) = process.filter(|_| self.request.exited) {
            // An agent removes its record a moment before its process ends.
            process_exit::exited(process).await;
        }
        self.state.borrow_mut().outcome = WaitOutcome::Exited;
        Ok(self.id)
    }

    /// The row that is returned keeps the state that was waited for, even if the agent has gone on meanwhile.
    async fn recount(&self, reached: &Instance) {
        self.talk.recounts.now(self.id).await;
        if let Some(now) = self.talk.services.live_list.row(self.id) {
            let Instance { changes, changes_unknown, work, .. } = (*now).clone();
            let counted = Instance { changes, changes_unknown, work, ..reached.clone() };
            self.state.borrow_mut().instance = Some(Arc::new(counted));
        }
    }

    async fn has_reached(&self, row: &Arc<Instance>) -> Result<bool, Error> {
        let until = &self.request.until;
        let shown = self.pending_in_rows(row);
        let is_wanted = until.iter().any(|pattern| pattern.matches(row));
        let is_settled = StatusPattern::Idle.matches(row);
        self.state.borrow_mut().instance = Some(row.clone());
        if is_wanted && is_settled && shown.is_none() {
            return Ok(self.confirm_done(row).await);
        }
        self.note(shown);
        if !is_wanted && row.reason == Some(Reason::NoExtension) && !self.request.exited {
            // Its status would stay unknown for ever.
            self.talk.links.check_reachable(row, Verb::Wait).await?;
        }
        // Whoever also waits for a question is not held by an agent that has one.
        let is_awaited_question = shown == Some(Pending::Dialog) && until.iter().any(includes_dialog);
        Ok(is_wanted && (!is_settled || is_awaited_question))
    }

    /// Only the agent knows of work that it has not begun.
    async fn confirm_done(&self, row: &Instance) -> bool {
        // If the time runs out during a repeated question, the last answer stands.
        if !self.must_ask_again() {
            self.note(Some(Pending::NoAnswer));
        }
        let answer = ask_pending(self.talk, row).await;
        // A Pi in print mode exits as soon as it is done.
        let Some(now) = self.talk.services.live_list.row(self.id) else {
            self.note(None);
            return row.last_run.is_some();
        };
        let is_same_state = (now.status, now.reason, now.last_run) == (row.status, row.reason, row.last_run);
        let pending = self.pending_in_rows(&now).or(answer);
        self.note(pending);
        is_same_state && pending.is_none()
    }

    fn pending_in_rows(&self, row: &Instance) -> Option<Pending> {
        if row.attention == Some(Attention::Dialog) {
            return Some(Pending::Dialog);
        }
        if row.status == Status::Running {
            return Some(Pending::Run);
        }
        let agents = self.talk.services.live_list.rows(|other| has_yet_to_report(other, row));
        (row.children.running > 0 || !agents.is_empty()).then_some(Pending::Agents)
    }

    fn must_ask_again(&self) -> bool {
        matches!(self.state.borrow().waiting_on, Some(Pending::Task | Pending::Message | Pending::NoAnswer))
    }

    fn note(&self, waiting_on: Option<Pending>) {
        self.state.borrow_mut().waiting_on = waiting_on;
    }
}

fn includes_dialog(pattern: &StatusPattern) -> bool {
    matches!(pattern, StatusPattern::Is(Status::Waiting, None | Some(Reason::Dialog)))
}

/// A background agent exits once it has reported. Until then it is at work, unless someone has stopped it,
/// or it waits for a reply. A parent that has settled without giving one has nothing more coming.
fn has_yet_to_report(agent: &Instance, parent: &Instance) -> bool {
    is_agent_of(agent, parent) && agent.status != Status::Stopped && !agent.awaits_reply()
}

fn is_agent_of(agent: &Instance, parent: &Instance) -> bool {
    agent.parent.as_ref() == Some(&parent.id) && agent.is_background_agent()
}

/// Mail comes first, because fetching it may start a run.
async fn ask_pending(talk: &Talk, row: &Instance) -> Option<Pending> {
    // An agent's reply may be on its way.
    for agent in talk.services.live_list.rows(|agent| is_agent_of(agent, row) && agent.awaits_reply()) {
        if let Some(pending) = ask_mail(talk, &agent).await {
            return Some(pending);
        }
    }
    match ask_mail(talk, row).await {
        None => pending_from(talk.links.call_once(&row.id, |_| LinkPending {}).await),
        mail => mail,
    }
}

/// Makes a member of a profile fetch its mail, and say whether that will wake it.
pub async fn ask_mail(talk: &Talk, row: &Instance) -> Option<Pending> {
    row.profile.as_ref()?;
    pending_from(talk.links.call_once(&row.id, |_| LinkMail {}).await)
}

fn pending_from(answer: Result<Option<Pending>, Error>) -> Option<Pending> {
    match answer {
        Ok(pending) => pending,
        // For a record that another program wrote, the status is all there is.
        Err(error) if error.kind() == ErrorKind::NoExtension => None,
        Err(_) => Some(Pending::NoAnswer),
    }
}
