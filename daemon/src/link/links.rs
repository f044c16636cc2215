//! The connection on which each Pi's extension can be reached.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::link::RegisterLink;
use pictl_protocol::rpc::{Error, ErrorKind, Notification};
use tokio::sync::Notify;
use tokio::task::spawn_local;

use crate::fleet::Fleet;
use crate::remote::Hosts;
use crate::server::{Call, Connection};
use crate::sources::watcher::Changes;

pub struct Links {
    pub(super) fleet: Rc<Fleet>,
    pub(super) hosts: Rc<Hosts>,
    connections: RefCell<HashMap<InstanceId, Rc<Connection>>>,
    came_up: Notify,
}

impl Links {
    pub(super) fn new(fleet: &Rc<Fleet>, hosts: &Rc<Hosts>) -> Rc<Self> {
        let (connections, came_up) = Default::default();
        Rc::new(Self { fleet: fleet.clone(), hosts: hosts.clone(), connections, came_up })
    }

    /// A Pi with no link may well be alive: only the [`Fleet`] knows.
    pub fn get(&self, id: &InstanceId) -> Option<Rc<Connection>> {
        self.connections.borrow().get(id).cloned()
    }

    /// Waits for a link, with no deadline.
    pub async fn when_up(&self, id: &InstanceId) -> Rc<Connection> {
        loop {
            match self.get(id) {
                Some(connection) => return connection,
                None => self.came_up.notified().await,
            }
        }
    }

    /// Tells a Pi something, if it has a link, without waiting for it to read.
    pub fn notify(&self, id: &InstanceId, news: &impl Notification) {
        if let Some(connection) = self.get(id) {
            connection.hint(news);
        }
    }
}

/// Never yields, so that the connection's next request finds the link in place.
pub(super) async fn register(links: &Rc<Links>, call: &Call, RegisterLink { id }: RegisterLink) -> Result<Done, Error> {
    if links.fleet.process(&id).is_none() {
        // The record was written first, but the news of it may come second.
        links.fleet.registry_changed(Changes::All);
    }
    let process = links.fleet.process(&id).ok_or_else(|| Error::new(ErrorKind::NotFound, "no record has this id"))?;
    if call.connection.peer_pid != Some(process.pid) {
        return Err(Error::new(ErrorKind::Refused, "only an instance's own process may register its link"));
    }

    let connection = call.connection.clone();
    let before = links.connections.borrow_mut().insert(id.clone(), connection.clone());
    links.came_up.notify_waiters();
    if before.is_none_or(|before| !Rc::ptr_eq(&before, &connection)) {
        let links = links.clone();
        spawn_local(async move {
            connection.closed().await;
            if links.get(&id).is_some_and(|current| Rc::ptr_eq(&current, &connection)) {
                links.connections.borrow_mut().remove(&id);
            }
        });
    }
    Ok(Done {})
}
