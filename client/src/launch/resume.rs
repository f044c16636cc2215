//! Reopening a saved session in this terminal, or in a new tmux window for a caller that has no pane, such as a popup.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use pictl_agents::{Agent, about, pi};
use pictl_protocol::ids::{InstanceId, TaskId, TmuxSessionId};
use pictl_protocol::methods::instances::{Jump, List};
use pictl_protocol::methods::sessions::{ClaimSession, SavedSession};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_tmux::Server;

use crate::clock::{Stopwatch, TMUX_START_TIMEOUT};
use crate::daemon::jump::JumpOptions;
use crate::daemon::{Daemon, tasks};
use crate::launch::new::sandboxes::Asking;
use crate::launch::new::task;
use crate::launch::{self, PaneStart, Purpose, Start, Tell, saved};
use crate::output;
use pictl_git::Git;
use pictl_protocol::task::{Ending, Task};
use pictl_protocol::task_file::{TaskFile, TaskSession};
use pictl_protocol::text::shell_line;

const AGENT_TIMEOUT: Duration = Duration::from_secs(15);
/// An agent that has reported nothing for this long is asking a question of its own, or has no plugin.
const SILENT_AGENT_WAIT: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct ResumeRequest {
    pub session: SavedSession,
    pub agent_options: Vec<String>,
}

/// Becomes the agent of `session`. If one has it open already, goes there instead.
pub fn resume(session: &SavedSession, agent_options: &[String]) -> anyhow::Result<()> {
    let agent = agent_of(session)?;
    if agent.about().claims_session_files {
        let agent_dir = pi::agent_dir()?.to_string_lossy().into_owned();
        let claim = ClaimSession { path: session.path.clone(), agent_dir: Some(agent_dir), for_parent: false };
        if let Some(holder) = Daemon::connect()?.call(&claim)?.holder {
            let held = format!("another Pi (pid {}) has that session", holder.pid);
            ensure!(!holder.opening, Error::new(ErrorKind::Busy, held));
            return Ok(jump_to_holder(&holder.id, &held)?);
        }
    } else if let Some(holder) = holder_by_now(agent, session)? {
        return Ok(jump_to_holder(&holder, &saved::held_by(agent, &holder))?);
    }
    let start = start_with_worktree(session, agent_options, Asking::User(&|| true), &launch::tell_on_stderr)?;
    if let Some(missing) = missing_folder(session) {
        output::note(&format!(
            "pictl: the folder {missing} is missing; Pi will offer to go on in {}",
            start.checks.folder
        ));
    }
    launch::start_here(start, None)
}

fn agent_of(session: &SavedSession) -> anyhow::Result<Agent> {
    Agent::named(session.agent.as_str()).with_context(|| format!("pictl cannot start {}", session.agent))
}

/// The list that the session was chosen from may be old.
fn holder_by_now(agent: Agent, session: &SavedSession) -> anyhow::Result<Option<InstanceId>> {
    Ok(saved::find(agent, session.id.as_deref().unwrap_or_default())?.held_by)
}

fn missing_folder(session: &SavedSession) -> Option<&String> {
    session.cwd.as_ref().filter(|own| !Path::new(own).is_dir())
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
    let in_tasks = in_tasks(session);
    // Its sandbox counts even if it has been in another task since.
    let known = in_tasks.iter().map(|(_, known)| known).max_by_key(|known| !known.limits.is_empty());
    let known = known.cloned().unwrap_or_default();
    let Some((id, _)) = in_tasks.last().filter(|_| missing_folder(session).is_some()) else {
        return start_of(session, known, options);
    };
    let mut daemon = Daemon::connect()?;
    let is_unlanded = |task: Task| task.folder.is_none() && task.ended.is_none_or(|how| how == Ending::Discarded);
    let made = daemon
        .any_task(id.as_str())
        .is_ok_and(is_unlanded)
        .then(|| task::make_worktree(&Git::for_person(&|| true), &mut daemon, id, asking, tell));
    let (setup, notes) = match made {
        Some(Ok((place, notes))) => (place.setup, notes),
        Some(Err(error)) => (None, vec![format!("its worktree cannot be made again: {error:#}")]),
        None => (None, Vec::new()),
    };
    notes.iter().for_each(|note| tell(note));
    Ok(Start { setup, ..start_of(session, known, options)? })
}

/// The tasks that the session has run in, and what each knows of it.
fn in_tasks(session: &SavedSession) -> Vec<(TaskId, TaskSession)> {
    let is_it = |its: &TaskSession| {
        let is_its_file = about(&its.agent).claims_session_files && its.file.as_ref() == Some(&session.path);
        its.agent == session.agent && (is_its_file || Some(&its.id) == session.id.as_ref())
    };
    let tasks = TaskFile::all().into_iter().flat_map(|file| file.tasks);
    tasks.filter_map(|task| Some((task.id, task.sessions.into_iter().find(is_it)?))).collect()
}

/// The session opens in its own folder. If that has gone, a Pi starts in the current one, or else the home directory.
fn start_of(session: &SavedSession, known: TaskSession, options: &[String]) -> anyhow::Result<Start> {
    let (agent, id) = (agent_of(session)?, session.id.clone().unwrap_or_default());
    let named = TaskSession { id: id.clone(), file: Some(session.path.clone()), ..known };
    let opening = agent.driver().opening(&named).with_context(|| format!("pictl cannot resume {}", session.agent))?;
    let arguments = [&opening, options].concat();
    let own = session.cwd.as_ref().map(PathBuf::from).filter(|folder| folder.is_dir());
    let mut start = if agent.about().claims_session_files {
        let folder = own.or_else(|| std::env::current_dir().ok()).or_else(std::env::home_dir).unwrap_or("/".into());
        Start::new(agent, &folder.to_string_lossy(), Purpose::Resume(session.path.clone()), arguments)
    } else {
        // The others would go on in any folder without a word.
        let folder = own.with_context(|| {
            let (folder, name) = (session.cwd.as_deref().unwrap_or_default(), agent.name());
            let how = if named.limits.is_empty() { "" } else { ", in a sandbox as before" };
            let fix =
                format!("make it again, or run this where it is to go on{how}: {name} {}", shell_line(&arguments));
            format!("the session's folder {folder} has gone; {fix}")
        })?;
        Start::new(agent, &folder.to_string_lossy(), Purpose::Plain, arguments)
    };
    start.checks.expect_session(&id);
    task::keep_in_sandbox(&named, &mut start);
    Ok(start)
}

fn jump_to_holder(holder: &InstanceId, held: &str) -> Result<(), Error> {
    let jumped = JumpOptions::default().jump(|caller| Jump { target: holder.to_string(), caller });
    jumped.map_err(|error| Error::new(ErrorKind::Busy, format!("{held}, and {error}")))?;
    output::note(&format!("pictl: {held}; went there"));
    Ok(())
}

/// Adds a window to `tmux_session`, and returns the id of the agent that is then seen in it, or that has the session.
pub fn resume_in_pane(
    request: &ResumeRequest,
    socket: &str,
    tmux_session: &TmuxSessionId,
) -> anyhow::Result<InstanceId> {
    let (agent, kind) = (agent_of(&request.session)?, &request.session.agent);
    if !agent.about().claims_session_files
        && let Some(holder) = holder_by_now(agent, &request.session)?
    {
        return Ok(holder);
    }
    let mut daemon = Daemon::connect()?;
    let server = Server::new(socket, TMUX_START_TIMEOUT);
    let tell = |note: &str| drop(server.show_message(&format!("pictl: {note}"), true));
    let start = start_with_worktree(&request.session, &request.agent_options, Asking::Nobody, &tell)?;
    let pane = server.new_window(tmux_session, &start.checks.folder, &start.variables.for_new_pane(&server))?;
    // The caller has the whole screen, so a question is told of only in tmux's status line.
    let (mut shell, notes) = PaneStart::new(start, &server, &pane, &|_| ())?;
    notes.iter().for_each(|note| tell(note));
    shell.run(|_| Ok(true))?;
    // Where the folder has gone, Pi asks about that before it loads any extension.
    let report_wait = if missing_folder(&request.session).is_none() { SILENT_AGENT_WAIT } else { Duration::ZERO };
    let window = format!("window {}:{}", pane.session, pane.window_index);
    let waiting = Stopwatch::start();
    let look = || match daemon.call(&List::default())?.instances.into_iter().find(|row| shell.has(row)) {
        Some(row) if row.session_id.is_some() || row.attention.is_some() => Ok(Some(row.id.clone())),
        Some(row) if waiting.elapsed() > report_wait => Ok(Some(row.id.clone())),
        _ if shell.has_ended() => bail!("{kind} ended before it had opened the session; {window} shows why"),
        _ => Ok(None),
    };
    waiting.poll(AGENT_TIMEOUT, look)?.with_context(|| format!("no {kind} has started yet; look at {window}"))
}
