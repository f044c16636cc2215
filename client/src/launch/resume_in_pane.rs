//! Reopening a saved session in a new tmux window, for a caller that has no pane, such as a popup.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_protocol::ids::{InstanceId, TmuxSessionId};
use pictl_protocol::methods::instances::List;
use pictl_protocol::methods::sessions::SavedSession;
use pictl_tmux::Server;

use super::resume::start_of;
use crate::clock::{Stopwatch, TMUX_START_TIMEOUT};
use crate::daemon::Daemon;
use crate::launch::PaneStart;

const PI_TIMEOUT: Duration = Duration::from_secs(15);
/// A Pi that has reported nothing for this long is asking a question of its own, or has no extension.
const SILENT_PI_WAIT: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct ResumeRequest {
    pub session: SavedSession,
    pub pi_options: Vec<String>,
}

/// Adds a window to `tmux_session`, and returns the id of the Pi that is then seen in it. No client is moved.
pub fn resume_in_pane(
    request: &ResumeRequest,
    socket: &str,
    tmux_session: &TmuxSessionId,
) -> anyhow::Result<InstanceId> {
    let mut daemon = Daemon::connect()?;
    let server = Server::new(socket, TMUX_START_TIMEOUT);
    let start = start_of(&request.session, &request.pi_options);
    let pane = server.new_window(tmux_session, &start.checks.folder, &start.variables.for_new_pane(&server))?;
    // The caller has the whole screen, so a question is told of only in tmux's status line.
    let mut shell = PaneStart::new(start, &server, &pane, &|_| ())?;
    shell.run(|_| Ok(true))?;
    // Where the folder has gone, Pi asks about that before it loads any extension.
    let will_report = request.session.cwd.as_ref().is_none_or(|cwd| Path::new(cwd).is_dir());
    let report_wait = if will_report { SILENT_PI_WAIT } else { Duration::ZERO };
    let window = format!("window {}:{}", pane.session, pane.window_index);
    let waiting = Stopwatch::start();
    let look = || match daemon.call(&List::default())?.instances.into_iter().find(|row| shell.has(row)) {
        Some(row) if row.session_file.is_some() || row.attention.is_some() => Ok(Some(row.id.clone())),
        Some(row) if waiting.elapsed() > report_wait => Ok(Some(row.id.clone())),
        _ if shell.has_ended() => bail!("Pi ended before it had opened the session; {window} shows why"),
        _ => Ok(None),
    };
    waiting.poll(PI_TIMEOUT, look)?.with_context(|| format!("no Pi has started yet; look at {window}"))
}
