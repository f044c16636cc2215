//! Follows an entry that is being started, until its agent has opened the session.

use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use pictl_agents::about;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::List;
use pictl_protocol::methods::restore::{GetEntry, Restorable, RestoreState};

use crate::clock::Stopwatch;
use crate::daemon::Daemon;

const AGENT_TIMEOUT: Duration = Duration::from_secs(15);
/// The reason for a hold comes over the link, which may be made just after the record.
const DETAIL_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether some process has taken the entry since it was read.
pub fn is_taken(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<bool> {
    let now = read_entry(daemon, &entry.key)?;
    Ok(now.attempt != entry.attempt || now.state == RestoreState::Live)
}

/// Whether the agent has opened the session in time. If not, it is alive and may yet.
pub fn wait_until_open(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<bool> {
    let agent = entry.entry.kind();
    let look = || match read_entry(daemon, &entry.key)?.state {
        RestoreState::Live => Ok(Some(())),
        RestoreState::Pending => Ok(None),
        _ => bail!("{agent} ended before it had opened the session; its pane shows why"),
    };
    Ok(Stopwatch::start().poll(AGENT_TIMEOUT, look)?.is_some())
}

/// Why the agent that has the entry's session now takes no turn, if it is held.
pub fn reason_for_hold(daemon: &mut Daemon, Restorable { entry, .. }: &Restorable) -> anyhow::Result<Option<String>> {
    let has_session = |row: &&Arc<Instance>| match about(&entry.kind()).claims_session_files {
        false => row.agent == entry.kind() && row.session_id == entry.session_id,
        true => row.session_file.as_ref() == Some(&entry.session_file),
    };
    let look = || {
        let rows = daemon.call(&List::default())?.instances;
        let held = rows.iter().filter(has_session).find(|row| row.held);
        anyhow::Ok(held.map_or(Some(None), |row| row.detail.clone().map(Some)))
    };
    Ok(Stopwatch::start().poll(DETAIL_TIMEOUT, look)?.unwrap_or(Some(String::new())))
}

/// The entry as it stands now.
pub fn read_entry(daemon: &mut Daemon, key: &str) -> anyhow::Result<Restorable> {
    Ok(daemon.call(&GetEntry { key: key.into() })?)
}
