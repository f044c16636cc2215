//! All that the sources have said, as plain data.

use std::collections::{BTreeMap, HashMap, HashSet};

use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::record::Record;
use pictl_protocol::time::Timestamp;

use crate::sources::process::Process;
use crate::sources::tmux::Listing;

#[derive(Debug, Default)]
pub struct Facts {
    pub members: HashMap<InstanceId, Member>,
    /// By socket.
    pub servers: BTreeMap<String, Server>,
    pub unread: HashSet<InstanceId>,
}

/// A Pi whose process is alive.
#[derive(Clone, Debug)]
pub struct Member {
    pub process: Process,
    /// As they were when it was first seen, parent first.
    pub ancestors: Vec<Pid>,
    pub account: Account,
}

/// What a Pi says of itself.
#[derive(Clone, Debug)]
pub enum Account {
    Reported {
        record: Box<Record>,
        heartbeat: Timestamp,
        stale: bool,
    },
    /// It has no record; this much is known from the process table.
    Silent {
        cwd: Option<String>,
        started_at: Timestamp,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    /// Its last answer.
    pub listing: Listing,
    /// It has failed to answer since.
    pub stale: bool,
}

impl Member {
    pub fn record(&self) -> Option<&Record> {
        match &self.account {
            Account::Reported { record, .. } => Some(record),
            Account::Silent { .. } => None,
        }
    }
}
