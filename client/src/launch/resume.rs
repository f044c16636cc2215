//! Reopening a saved session in this terminal, or in a new tmux window for a caller that has no pane, such as a popup.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_agents::{Agent, pi};
use pictl_protocol::ids::{InstanceId, TaskId, TmuxSessionId};
use pictl_protocol::methods::instances::{Jump, List};
use pictl_protocol::methods::sessions::{ClaimSession, Holder, SavedSession};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_tmux::Server;

use crate::clock::{Stopwatch, TMUX_START_TIMEOUT};
use crate::daemon::jump::JumpOptions;
use crate::daemon::{Daemon, tasks};
use crate::launch::new::sandboxes::Asking;
use crate::launch::new::task;
use crate::launch::{self, PaneStart, Purpose, Start, Tell};
use crate::output;
use pictl_git::Git;
use pictl_protocol::task::{Ending, Task};
use pictl_protocol::task_file::{StoredTask, TaskFile};

const AGENT_TIMEOUT: Duration = Duration::from_secs(15);
/// A Pi that has reported nothing for this long is asking a question of its own, or has no extension.
const SILENT_PI_WAIT: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct ResumeRequest {
    pub session: SavedSession,
    pub agent_options: Vec<String>,
}

/// Becomes the Pi of `session`. If a Pi has it open already, goes there instead.
pub fn resume(session: &SavedSession, agent_options: &[String]) -> anyhow::Result<()> {
    let agent_dir = pi::agent_dir()?.to_string_lossy().into_owned();
    let claim = ClaimSession { path: session.path.clone(), agent_dir: Some(agent_dir), for_parent: false };
    if let Some(holder) = Daemon::connect()?.call(&claim)?.holder {
        return Ok(jump_to_holder(&holder)?);
    }
    let start = start_with_worktree(session, agent_options, Asking::User(&|| true), &launch::tell_on_stderr)?;
    if let Some(missing) = session.cwd.as_ref().filter(|own| !Path::new(own).is_dir()) {
        output::note(&format!(
            "pictl: the folder {missing} is missing; Pi will offer to go on in {}",
            start.checks.folder
        ));
    }
    launch::start_here(start, None)
}

/// Becomes the agent of a task of this machine, which is first brought back as far as it has gone.
pub fn resume_task(id: &TaskId, agent_options: &[String]) -> anyhow::Result<()> {
    let (git, asking) = (Git::for_person(&|| true), Asking::User(&|| true));
    let (place, notes) = task::make_worktree(&git, &mut Daemon::connect()?, id, asking, &launch::tell_on_stderr)?;
    notes.iter().for_each(|note| launch::tell_on_stderr(note));
    launch::start_here(task::start_of(&tasks::stored(id)?.1, &place, agent_options)?, None)
}

/// If the session's folder was the worktree of a task whose work has not landed, that is made again.
fn start_with_worktree(
    session: &SavedSession,
    options: &[String],
    asking: Asking,
    tell: Tell,
) -> anyhow::Result<Start> {
    let is_missing = session.cwd.as_ref().is_some_and(|own| !Path::new(own).is_dir());
    let stored = if is_missing { TaskFile::all() } else { Vec::new() };
    let has_it = |task: &StoredTask| task.sessions.iter().any(|its| its.file.as_ref() == Some(&session.path));
    let Some(id) = stored.into_iter().flat_map(|file| file.tasks).rfind(has_it).map(|task| task.id) else {
        return Ok(start_of(session, options));
    };
    let mut daemon = Daemon::connect()?;
    let is_unlanded = |task: Task| task.folder.is_none() && task.ended.is_none_or(|how| how == Ending::Discarded);
    let made = daemon
        .any_task(id.as_str())
        .is_ok_and(is_unlanded)
        .then(|| task::make_worktree(&Git::for_person(&|| true), &mut daemon, &id, asking, tell));
    let (setup, notes) = match made {
        Some(Ok((place, notes))) => (place.setup, notes),
        Some(Err(error)) => (None, vec![format!("its worktree cannot be made again: {error:#}")]),
        None => (None, Vec::new()),
    };
    notes.iter().for_each(|note| tell(note));
    Ok(Start { setup, ..start_of(session, options) })
}

/// The session opens in its own folder. If that has gone, in the current one, or else the home directory.
pub fn start_of(session: &SavedSession, options: &[String]) -> Start {
    let own = session.cwd.as_ref().map(PathBuf::from).filter(|folder| folder.is_dir());
    let folder = own.or_else(|| std::env::current_dir().ok()).or_else(std::env::home_dir).unwrap_or("/".into());
    let arguments = [&pi::opening(&session.path), options].concat();
    Start::new(Agent::Pi, &folder.to_string_lossy(), Purpose::Resume(session.path.clone()), arguments)
}

fn jump_to_holder(holder: &Holder) -> Result<(), Error> {
    let held = format!("another Pi (pid {}) has that session", holder.pid);
    if holder.opening {
        return Err(Error::new(ErrorKind::Busy, held));
    }
    let jumped = JumpOptions::default().jump(|caller| Jump { target: holder.id.to_string(), caller });
    jumped.map_err(|error| Error::new(ErrorKind::Busy, format!("{held}, and {error}")))?;
    output::note(&format!("pictl: {held}; went there"));
    Ok(())
}

/// Adds a window to `tmux_session`, and returns the id of the Pi that is then seen in it. No client is moved.
pub fn resume_in_pane(
    request: &ResumeRequest,
    socket: &str,
    tmux_session: &TmuxSessionId,
) -> anyhow::Result<InstanceId> {
    let mut daemon = Daemon::connect()?;
    let server = Server::new(socket, TMUX_START_TIMEOUT);
    let tell = |note: &str| drop(server.show_message(&format!("pictl: {note}"), true));
    let start = start_with_worktree(&request.session, &request.agent_options, Asking::Nobody, &tell)?;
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
    waiting.poll(AGENT_TIMEOUT, look)?.with_context(|| format!("no Pi has started yet; look at {window}"))
}
