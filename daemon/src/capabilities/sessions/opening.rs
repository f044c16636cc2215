//! The sessions that are known by an id, and that an agent is about to open. Until then no row tells of them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use pictl_os::process::Process;
use pictl_protocol::agent::AgentKind;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::sessions::ClaimSessionId;
use pictl_protocol::rpc::{Error, ErrorKind};
use tokio::task::spawn_local;
use tokio_util::task::AbortOnDropHandle;

use crate::capabilities::claims::CLAIM_EXPIRES_AFTER;
use crate::live_list::LiveList;
use crate::server::{Call, Router};
use crate::sources::process_exit::exited;

type Key = (AgentKind, String);

struct Opening {
    live_list: Rc<LiveList>,
    /// Each claimant, and the task that ends its claim.
    claims: RefCell<HashMap<Key, (Process, AbortOnDropHandle<()>)>>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>) {
    router.on(&Rc::new(Opening { live_list: live_list.clone(), claims: RefCell::default() }), claim);
}

async fn claim(opening: &Rc<Opening>, call: &Call, request: ClaimSessionId) -> Result<Done, Error> {
    let (claimant, key) = (call.claimant(request.for_parent)?, (request.agent, request.id));
    let mut claims = opening.claims.borrow_mut();
    let earlier = claims.get(&key).and_then(|(earlier, _)| earlier.reread()).map(|earlier| earlier.pid);
    if let Some(pid) = opening.holder(&key).or(earlier).filter(|pid| *pid != claimant.pid) {
        return Err(Error::new(ErrorKind::Busy, format!("another {} (pid {pid}) is opening that session", key.0)));
    }
    let expiry = AbortOnDropHandle::new(spawn_local(opening.clone().expire(key.clone(), claimant)));
    claims.insert(key, (claimant, expiry));
    Ok(Done {})
}

impl Opening {
    fn holder(&self, (agent, id): &Key) -> Option<u32> {
        let has_it = |row: &Instance| row.host.is_none() && row.agent == *agent && row.session_id.as_ref() == Some(id);
        self.live_list.rows(has_it).first().map(|row| row.pid)
    }

    async fn expire(self: Rc<Self>, key: Key, claimant: Process) {
        let changes = self.live_list.subscribe(|row| row.host.is_none());
        let opened = async {
            while self.holder(&key).is_none() {
                changes.next().await;
            }
        };
        tokio::select! {
            () = opened => {}
            () = exited(claimant) => {}
            () = tokio::time::sleep(CLAIM_EXPIRES_AFTER) => {}
        }
        self.claims.borrow_mut().remove(&key);
    }
}
