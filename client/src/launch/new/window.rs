//! The tmux window of a new agent.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use pictl_os::process;
use pictl_protocol::ids::Pid;
use pictl_protocol::restore::NamedBy;
use pictl_protocol::text::sanitize;
use pictl_tmux::environment::{self, Enclosing};
use pictl_tmux::{Cause, PaneDetails, Server};

use crate::clock::{Stopwatch, TMUX_START_TIMEOUT};
use crate::launch::{self, Start};

const MAX_OPEN_ATTEMPTS: u32 = 5;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Window {
    pub server: Server,
    pub pane: PaneDetails,
}

impl Window {
    /// Adds a window to the caller's session. Outside tmux, the session is named after the folder `project`.
    pub fn open(start: &Start, project: &Path) -> anyhow::Result<Self> {
        let server = Server::new(&environment::default_socket(), TMUX_START_TIMEOUT);
        launch::check_may_open_pane(&server)?;
        let mut attempts = 1;
        loop {
            match open_pane(&server, start, project) {
                Ok(pane) => return Ok(Self { server, pane }),
                Err(error) if error.cause == Cause::NotInstalled => anyhow::bail!("tmux is not on PATH; install it"),
                // Another `pictl new` may have made the session, or closed it, since it was looked for.
                Err(error)
                    if attempts < MAX_OPEN_ATTEMPTS && matches!(error.cause, Cause::Failed(_) | Cause::NotRunning) => {}
                Err(error) => return Err(error.into()),
            }
            attempts += 1;
            sleep(BETWEEN_ATTEMPTS);
        }
    }

    /// The name counts as a person's name, so that no generated label replaces it.
    pub fn set_name(&self, name: &str) -> anyhow::Result<()> {
        Ok(self.server.set_window_name(&self.pane.id, &sanitize(name), NamedBy::User)?)
    }

    /// Closes the pane, and waits a while for the process `pid` in it to end.
    pub fn close(&self, pid: Option<Pid>) {
        // It fails if the pane has gone already.
        let _ = self.server.kill_pane(&self.pane.id);
        let _ = Stopwatch::start().poll(EXIT_TIMEOUT, || Ok(pid.and_then(process::find).is_none().then_some(())));
    }
}

fn open_pane(server: &Server, start: &Start, project: &Path) -> Result<PaneDetails, pictl_tmux::Error> {
    // With no server there are no panes, and any other failure shows again below.
    let panes = server.all_panes().unwrap_or_default();
    let (name, cwd) = (launch::tmux_session_for(project), &start.checks.folder);
    let variables = start.variables.for_new_pane(server);
    match callers_pane(&panes).or_else(|| panes.iter().find(|pane| pane.session == name)) {
        Some(pane) => server.new_window(&pane.session_id, cwd, &variables),
        None => server.new_session(&name, cwd, &variables),
    }
}

/// A pane of the caller's session. `$TMUX` names the session that a pane began in, which it may have left.
fn callers_pane(panes: &[PaneDetails]) -> Option<&PaneDetails> {
    let caller = Enclosing::from_env()?;
    let is_own = |pane: &PaneDetails| caller.pane.as_ref() == Some(&pane.id);
    let is_in_session = |pane: &PaneDetails| pane.session_id == caller.session;
    let candidates = panes.iter().filter(|pane| is_own(pane) || is_in_session(pane));
    candidates.max_by_key(|pane| (is_own(pane), is_in_session(pane)))
}
