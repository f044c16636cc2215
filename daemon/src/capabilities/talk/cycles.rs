//! Finds agents whose tools wait on each other, which would otherwise wait for ever.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::{Rc, Weak};
use std::time::Duration;

use pictl_os::process::Process;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Reason;

use crate::live_list::LiveList;
use crate::server::Call;

/// The first check comes this late too, because a tool that puts a wait in the background ends at once.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// The agents that one request still waits for.
pub struct Awaited {
    ids: RefCell<Vec<InstanceId>>,
    /// One of the agents will do.
    any: bool,
    /// A Pi's working agents hold the request too.
    with_agents: bool,
}

pub struct Cycles {
    live_list: Rc<LiveList>,
    /// Each request under way that came from below an agent, with its process.
    waits: RefCell<Vec<(Process, Weak<Awaited>)>>,
}

impl Awaited {
    pub fn until_done(ids: Vec<InstanceId>, any: bool) -> Rc<Self> {
        Rc::new(Self { ids: RefCell::new(ids), any, with_agents: true })
    }

    pub fn answer_of(id: &InstanceId) -> Rc<Self> {
        Rc::new(Self { ids: RefCell::new(vec![id.clone()]), any: false, with_agents: false })
    }

    pub fn forget(&self, id: &InstanceId) {
        self.ids.borrow_mut().retain(|other| other != id);
    }
}

impl Cycles {
    pub fn new(live_list: &Rc<LiveList>) -> Self {
        Self { live_list: live_list.clone(), waits: RefCell::default() }
    }

    /// Runs `wait`, and fails once it is clear that it cannot end before the caller's own agent goes on.
    pub async fn refuse_endless<T>(
        &self,
        call: &Call,
        awaited: &Rc<Awaited>,
        wait: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        tokio::select! {
            biased;
            outcome = wait => outcome,
            error = self.until_endless(call, awaited) => Err(error),
        }
    }

    async fn until_endless(&self, call: &Call, awaited: &Rc<Awaited>) -> Error {
        let Some(process) = call.process().ok().filter(|process| self.nearest_agent(process).is_some()) else {
            return std::future::pending().await;
        };
        self.waits.borrow_mut().retain(|(_, other)| other.strong_count() > 0);
        self.waits.borrow_mut().push((process, Rc::downgrade(awaited)));
        loop {
            tokio::time::sleep(CHECK_INTERVAL).await;
            let Some(caller) = self.blocked_agent(&process) else { continue };
            if self.depends_on(awaited, &self.held_up_by(&caller)) {
                // The others in the cycle can now go on, and must not be refused as well.
                awaited.ids.borrow_mut().clear();
                let message = "this wait would never end, because it depends on the agent that runs this command; \
                               end your turn instead of waiting";
                return Error::new(ErrorKind::Refused, message);
            }
        }
    }

    /// `first`, and every agent that cannot go on before it does.
    fn held_up_by(&self, first: &InstanceId) -> HashSet<InstanceId> {
        let with_agent = |(process, awaited): &(Process, Weak<Awaited>)| {
            let awaited = awaited.upgrade()?;
            Some((self.blocked_agent(process)?, awaited))
        };
        let waits: Vec<_> = self.waits.borrow().iter().filter_map(with_agent).collect();
        let mut held = HashSet::from([first.clone()]);
        while let Some((agent, _)) =
            waits.iter().find(|(agent, wait)| !held.contains(agent) && self.depends_on(wait, &held))
        {
            held.insert(agent.clone());
        }
        held
    }

    fn depends_on(&self, awaited: &Awaited, held: &HashSet<InstanceId>) -> bool {
        let has_held_agent = |id: &InstanceId| {
            let mut rows = held.iter().filter_map(|agent| self.live_list.row(agent));
            rows.any(|row| self.live_list.self_and_ancestors(&row).any(|above| above.id == *id))
        };
        let is_held = |id: &InstanceId| held.contains(id) || (awaited.with_agents && has_held_agent(id));
        let ids = awaited.ids.borrow();
        if awaited.any { !ids.is_empty() && ids.iter().all(is_held) } else { ids.iter().any(is_held) }
    }

    /// The agent whose running tool this process is part of.
    fn blocked_agent(&self, process: &Process) -> Option<InstanceId> {
        let id = self.nearest_agent(&process.reread()?)?;
        (self.live_list.row(&id)?.reason == Some(Reason::Tool)).then_some(id)
    }

    fn nearest_agent(&self, process: &Process) -> Option<InstanceId> {
        let agent_with = |pid| self.live_list.rows(|row| row.host.is_none() && row.pid == pid).pop();
        process.ancestors().into_iter().find_map(agent_with).map(|row| row.id.clone())
    }
}
