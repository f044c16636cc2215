//! Other machines' Pis. Each host's daemon is a subscription over `ssh HOST pictl proxy`.
//!
//! Only a host's own rows are asked for, so hosts that name each other do not loop. Its rows are
//! pushed into the list, which therefore never waits for it.

mod follower;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::config::hosts::Host;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use pictl_protocol::text::shell_line;

pub use self::follower::follow_hosts;
use crate::server::Connection;
use crate::settings::Settings;

/// Longer than anything that the other daemon waits for, but for what waits on a Pi.
const ANSWERS_WITHIN: Duration = Duration::from_secs(10);

/// The way to each host that is answering.
pub struct Hosts {
    settings: Rc<Settings>,
    connections: RefCell<HashMap<String, Rc<Connection>>>,
}

/// A row as its own machine knows it.
pub struct Afar {
    pub connection: Rc<Connection>,
    pub id: InstanceId,
}

impl Hosts {
    pub fn new(settings: &Rc<Settings>) -> Rc<Self> {
        Rc::new(Self { settings: settings.clone(), connections: RefCell::default() })
    }

    /// `None` for a row of this machine.
    pub fn find(&self, row: &Instance) -> Result<Option<Afar>, Error> {
        let Some(host) = &row.host else { return Ok(None) };
        let down = || Error::new(ErrorKind::Disconnected, format!("{host} is not answering; `pictl ls` says why"));
        let connection = self.connections.borrow().get(host).cloned().ok_or_else(down)?;
        Ok(Some(Afar { connection, id: row.id.as_str()[host.len() + 1..].into() }))
    }

    /// The command that attaches a terminal to a remote row's pane.
    pub fn attach_argv(&self, host: &str, id: &InstanceId) -> Vec<String> {
        let settings = self.settings.current().hosts.get(host).cloned().unwrap_or_default();
        ssh_argv(host, &settings, &["-t"], &["jump", "--", id.as_str()])
    }
}

impl Afar {
    /// `request` is given the row's id there, as a target.
    pub async fn ask<M: Method>(&self, request: impl FnOnce(String) -> M) -> Result<M::Output, Error> {
        let answer = tokio::time::timeout(ANSWERS_WITHIN, self.connection.request(&request(self.id.to_string()))).await;
        answer.unwrap_or_else(|_| Err(Error::new(ErrorKind::Timeout, "that Pi's machine did not answer")))
    }
}

fn ssh_argv(name: &str, host: &Host, options: &[&str], arguments: &[&str]) -> Vec<String> {
    let command = format!("{} {}", host.pictl.as_deref().unwrap_or("pictl"), shell_line(arguments));
    let address = host.address.as_deref().unwrap_or(name);
    ["ssh"].iter().chain(options).chain(&["--", address, &command]).map(|&word| word.into()).collect()
}
