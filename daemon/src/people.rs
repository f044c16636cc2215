//! Tells a person's call from an agent's, for what only a person may do: answer, land and discard.

use std::cell::RefCell;
use std::rc::Rc;

use pictl_agents::{Agent, is_shared_server};
use pictl_os::process::{self, Process};
use pictl_protocol::config::AGENT_REFUSAL;
use pictl_protocol::ids::Pid;
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::live_list::LiveList;
use crate::server::Call;
use crate::settings::Settings;

pub struct People {
    settings: Rc<Settings>,
    live_list: Rc<LiveList>,
    vouched_for: RefCell<Vec<Process>>,
}

impl People {
    pub fn new(settings: &Rc<Settings>, live_list: &Rc<LiveList>) -> Self {
        Self { settings: settings.clone(), live_list: live_list.clone(), vouched_for: RefCell::default() }
    }

    /// A Pi's own process passes, for that is a person in its `/dashboard`. What an agent has started does not.
    pub async fn refuse_agents(&self, call: &Call) -> Result<(), Error> {
        if self.settings.fresh().await.answer.allow_agents || self.is_vouched_for(call) {
            return Ok(());
        }
        let ancestors = call.process().map(|caller| caller.ancestors()).unwrap_or_default();
        let is_agents = self.has_agent(&ancestors) || ancestors.iter().copied().any(may_be_shared_server);
        if is_agents { Err(Error::new(ErrorKind::Refused, AGENT_REFUSAL)) } else { Ok(()) }
    }

    pub fn is_vouched_for(&self, call: &Call) -> bool {
        let Ok(caller) = call.process() else { return false };
        self.vouched_for.borrow().iter().any(|child| (child.pid, child.birth) == (caller.pid, caller.birth))
    }

    /// An agent that another agent has started passes nothing on, because it has nothing itself.
    pub async fn vouch(&self, call: &Call, pid: Pid) -> Result<(), Error> {
        self.refuse_agents(call).await?;
        let caller = call.process()?.pid;
        let child = process::find(pid).filter(|child| child.parent == caller && self.has_agent(&[caller]));
        let refusal = || Error::new(ErrorKind::Refused, "only an agent's own process may vouch, and for its own child");
        let mut vouched_for = self.vouched_for.borrow_mut();
        vouched_for.retain(|earlier| earlier.pid != pid && earlier.reread().is_some());
        vouched_for.push(child.ok_or_else(refusal)?);
        Ok(())
    }

    fn has_agent(&self, pids: &[Pid]) -> bool {
        !self.live_list.rows(|row| row.host.is_none() && pids.contains(&row.pid)).is_empty()
    }
}

/// Such a server has no row, and runs the commands of every terminal long after the one that started it has gone.
fn may_be_shared_server(pid: Pid) -> bool {
    process::find(pid).is_some_and(|process| {
        is_shared_server(&process)
            || Agent::running(process.program).is_some_and(|it| it.about().watched_server.is_some())
    })
}
