//! Reopening a saved session in a new tmux window, for a caller that has no pane, such as a popup.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_protocol::ids::{InstanceId, TmuxSessionId};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::List;
use pictl_protocol::methods::sessions::SavedSession;
use pictl_tmux::{PaneDetails, Server};
use serde::{Deserialize, Serialize};

use super::shell;
use crate::clock::Stopwatch;
use crate::daemon::Daemon;
use crate::pi;

const TMUX_TIMEOUT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const PI_TIMEOUT: Duration = Duration::from_secs(15);
/// A Pi that has reported nothing for this long is asking a question of its own, or has no extension.
const SILENT_PI_WAIT: Duration = Duration::from_secs(4);
const MAX_REQUEST_BYTES: u64 = 4 * 1024 * 1024;

/// What `pictl resume --request` is to do.
///
/// It goes by a file, because a shell's editor would act on a control character in a typed path.
#[derive(Debug, Serialize, Deserialize)]
pub struct ResumeRequest {
    pub session: SavedSession,
    pub pi_options: Vec<String>,
}

impl ResumeRequest {
    /// Deletes the file, which tells its writer that the command has run.
    pub fn take(file: &Path) -> anyhow::Result<Self> {
        let read = || -> anyhow::Result<Self> {
            let mut json = String::new();
            File::open(file)?.take(MAX_REQUEST_BYTES).read_to_string(&mut json)?;
            let request = serde_json::from_str(&json)?;
            fs::remove_file(file)?;
            Ok(request)
        };
        read().with_context(|| format!("cannot use the request in {}; choose the session again", file.display()))
    }
}

/// Adds a window to `tmux_session`, and returns the id of the Pi that is then seen in it. No client is moved.
pub fn resume_in_pane(
    request: &ResumeRequest,
    socket: &str,
    tmux_session: &TmuxSessionId,
) -> anyhow::Result<InstanceId> {
    let mut file = tempfile::Builder::new().prefix("pictl-resume-").tempfile()?;
    file.write_all(&serde_json::to_vec(request)?)?;
    let mut daemon = Daemon::connect()?;
    let server = Server::new(socket, TMUX_TIMEOUT);
    let pane = server.new_window(tmux_session, &pi::folder_to_resume_in(&request.session), Some(shell::PANE_MARKER))?;
    let window = window_name(&pane);

    let arguments = ["resume", "--request", &file.path().to_string_lossy()];
    let typed = shell::run_pictl(&server, &pane, &arguments, || Ok(!file.path().exists()));
    // The cause would advise typing a line whose file is about to be deleted.
    typed.ok().with_context(|| format!("the shell in {window} did not start Pi; run `pictl resume` in a pane"))?;
    // Where the folder has gone, Pi asks about that before it loads any extension.
    let will_report = request.session.cwd.as_ref().is_none_or(|cwd| Path::new(cwd).is_dir());
    let report_wait = if will_report { SILENT_PI_WAIT } else { Duration::ZERO };
    wait_for_pi(&mut daemon, socket, &pane, report_wait)
}

fn window_name(pane: &PaneDetails) -> String {
    format!("window {}:{}", pane.session, pane.window_index)
}

/// A Pi that is running but has reported nothing counts only after `report_wait`.
fn wait_for_pi(
    daemon: &mut Daemon,
    socket: &str,
    pane: &PaneDetails,
    report_wait: Duration,
) -> anyhow::Result<InstanceId> {
    let window = window_name(pane);
    let is_in_pane = |row: &Instance| row.tmux.as_ref().is_some_and(|at| at.pane == pane.id && at.socket == socket);
    let waiting = Stopwatch::start();
    loop {
        let row = daemon.call(&List::default())?.instances.into_iter().find(|row| is_in_pane(row));
        match row {
            Some(row) if row.session_file.is_some() || row.attention.is_some() => return Ok(row.id.clone()),
            Some(row) if waiting.elapsed() > report_wait => return Ok(row.id.clone()),
            _ if shell::is_idle_shell(pane) => bail!("Pi ended before it had opened the session; {window} shows why"),
            _ if waiting.elapsed() > PI_TIMEOUT => bail!("no Pi has started yet; look at {window}"),
            _ => sleep(POLL_INTERVAL),
        }
    }
}
