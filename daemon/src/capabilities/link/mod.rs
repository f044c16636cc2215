//! Links: the connections on which each agent's extension can be reached.

mod calls;
mod plugin_errors;
mod refusals;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use pictl_agents::{Agent, about};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::link::{RegisterLink, Relay};
use pictl_protocol::rpc::{Error, ErrorKind, Notification};
use serde_json::Value;
use tokio::sync::Notify;
use tokio::task::spawn_local;

pub use self::refusals::{check_offers, exited, exited_error};
use crate::server::{Call, Connection, Router};
use crate::services::Services;
use crate::sources::watcher::Changes;

pub struct Links {
    services: Rc<Services>,
    connections: RefCell<HashMap<InstanceId, Rc<Connection>>>,
    registered: Notify,
}

pub fn serve(router: &mut Router, services: &Rc<Services>) -> Rc<Links> {
    let links =
        Rc::new(Links { services: services.clone(), connections: RefCell::default(), registered: Notify::new() });
    router.on(&links, register);
    router.on(&links, relay);
    plugin_errors::serve(router);
    links
}

/// Registering awaits nothing, so the link is in place before the connection's next request begins.
async fn register(links: &Rc<Links>, call: &Call, RegisterLink { id }: RegisterLink) -> Result<Done, Error> {
    let live_list = &links.services.live_list;
    if live_list.process(&id).is_none() {
        // The record was written first, but its event may come second.
        live_list.apply_registry_changes(Changes::All);
    }
    let process = live_list.process(&id).ok_or_else(|| Error::new(ErrorKind::NotFound, "no record has this id"))?;
    let is_its_proxy = || {
        let may_have_one = live_list.row(&id).is_some_and(|row| about(&row.agent).links_through_child);
        may_have_one && call.process().is_ok_and(|caller| caller.parent == process.pid)
    };
    let is_its_shared_writer = || {
        let agent = live_list.with_record(&id, |record| record.agent.clone().filter(|_| record.on_shared_server));
        let writer =
            agent.flatten().and_then(|kind| links.services.shared_writers.running(Agent::named(kind.as_str())?));
        writer.is_some_and(|writer| call.connection.peer_pid == Some(writer.pid))
    };
    if call.connection.peer_pid != Some(process.pid) && !is_its_proxy() && !is_its_shared_writer() {
        return Err(Error::new(ErrorKind::Refused, "only an instance's own process may register its link"));
    }
    if !links.is_link_of(&id, &call.connection) {
        links.connections.borrow_mut().insert(id.clone(), call.connection.clone());
        live_list.on_linked(&id);
        links.registered.notify_waiters();
        spawn_local(links.clone().forget_when_closed(id, call.connection.clone()));
    }
    Ok(Done {})
}

async fn relay(links: &Rc<Links>, call: &Call, request: Relay) -> Result<Value, Error> {
    if refusals::is_for_a_person(&request.method) {
        links.services.people.refuse_agents(call).await?;
    }
    if request.repeatable { call.unless_abandoned(links.relay(request)).await } else { links.relay(request).await }
}

impl Links {
    /// Tells an agent something, if it has a link, without waiting for it to read.
    pub fn notify(&self, id: &InstanceId, params: &impl Notification) {
        if let Some(connection) = self.get(id) {
            connection.notify_merged(params);
        }
    }

    pub fn has(&self, id: &InstanceId) -> bool {
        self.get(id).is_some()
    }

    /// An agent with no link may well be alive. Only the live list knows.
    fn get(&self, id: &InstanceId) -> Option<Rc<Connection>> {
        self.connections.borrow().get(id).cloned()
    }

    /// Waits for a link, with no deadline.
    async fn when_registered(&self, id: &InstanceId) -> Rc<Connection> {
        loop {
            match self.get(id) {
                Some(connection) => return connection,
                None => self.registered.notified().await,
            }
        }
    }

    fn is_link_of(&self, id: &InstanceId, connection: &Rc<Connection>) -> bool {
        self.get(id).is_some_and(|current| Rc::ptr_eq(&current, connection))
    }

    async fn forget_when_closed(self: Rc<Self>, id: InstanceId, connection: Rc<Connection>) {
        connection.closed().await;
        // The agent may have registered another connection by now.
        if self.is_link_of(&id, &connection) {
            self.connections.borrow_mut().remove(&id);
            self.services.live_list.on_unlinked(&id);
        }
    }
}
