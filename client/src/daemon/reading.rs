//! The methods that only read, and so are safe to ask again after a restart of the daemon.

use std::time::Duration;

use pictl_protocol::methods::daemon::GetSettings;
use pictl_protocol::methods::instances::{Count, Get, GetDiff, GetQuestion, List, Preview, ReadChat};
use pictl_protocol::methods::profiles::{ListHandoffs, ListProfiles};
use pictl_protocol::methods::restore::{GetEntry, ListRestorable};
use pictl_protocol::methods::sessions::{FindSession, ListSessions, ListTrees};
use pictl_protocol::rpc::Method;

/// The request itself may be what ends the daemon.
pub const MAX_REPEATS: u32 = 3;
/// A daemon that is not back by then was stopped on purpose.
pub const RESTART_TIMEOUT: Duration = Duration::from_secs(10);

const NAMES: &[&str] = &[
    GetSettings::NAME,
    List::NAME,
    Get::NAME,
    Count::NAME,
    Preview::NAME,
    ReadChat::NAME,
    GetQuestion::NAME,
    GetDiff::NAME,
    ListSessions::NAME,
    FindSession::NAME,
    ListTrees::NAME,
    ListRestorable::NAME,
    GetEntry::NAME,
    ListProfiles::NAME,
    ListHandoffs::NAME,
];

pub fn only_reads(method: &str) -> bool {
    NAMES.contains(&method)
}
