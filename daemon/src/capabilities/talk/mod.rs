//! Talking to a live agent through its link.
//!
//! The daemon only relays. Queued messages, receipts and the conversation stay in the agent, so a
//! restart loses none of them, and a viewer that is slow to read is only asked for less often.

mod cycles;
mod read;
mod send;
mod wait;

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Target;
use pictl_protocol::rpc::Error;

use self::cycles::Cycles;
use super::link::Links;
use super::recounts::Recounts;
use crate::live_list::TextMatch;
use crate::server::Router;
use crate::services::Services;

struct Talk {
    services: Rc<Services>,
    links: Rc<Links>,
    recounts: Rc<Recounts>,
    cycles: Cycles,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, links: &Rc<Links>, recounts: &Rc<Recounts>) {
    let cycles = Cycles::new(&services.live_list);
    let talk = Rc::new(Talk { services: services.clone(), links: links.clone(), recounts: recounts.clone(), cycles });
    router.on(&talk, send::begin);
    router.on(&talk, send::send);
    router.on_read(&talk, send::receipt);
    router.on(&talk, send::take_back);
    router.on(&talk, send::interrupt);
    router.on_read(&talk, read::read);
    router.on_read(&talk, read::attach);
    router.on(&talk, read::detach);
    router.on_read(&talk, wait::wait);
    router.on_read(&talk, wait::wait_many);
}

impl Talk {
    /// Finds the target of a request that a client repeats after a restart, when a host's rows may not be back yet.
    async fn resolve(&self, target: &Target, text: TextMatch) -> Result<Arc<Instance>, Error> {
        self.services.hosts.until_tried(&target.text).await;
        self.services.live_list.resolve(target, text).await
    }
}
