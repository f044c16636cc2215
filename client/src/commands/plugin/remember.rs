//! Writes the restore entry of another agent's session.

use std::hash::Hasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use fnv::FnvHasher;
use pictl_agents::Agent;
use pictl_os::atomic_file::{self, Owner};
use pictl_os::live_records;
use pictl_os::process::{self, Process};
use pictl_os::terminal::Terminal;
use pictl_protocol::home::Home;
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::record::{Launch, Record};
use pictl_protocol::restore::{Handover, Reach, RestoreEntry, TmuxPlace, Unfinished, VERSION};
use pictl_protocol::time::Timestamp;
use pictl_protocol::versioned;
use pictl_tmux::Server;
use pictl_tmux::environment::Enclosing;
use serde::Deserialize;

use crate::clock::TMUX_TIMEOUT;

const MAX_INPUT_BYTES: u64 = 1024 * 1024;

/// What the plugin says.
#[derive(Deserialize)]
struct Session {
    agent: Agent,
    instance: InstanceId,
    pid: Pid,
    handover: Option<Handover>,
    session_id: String,
    session_file: Option<String>,
    cwd: String,
    name: Option<String>,
    label: Option<String>,
    launch: Option<Launch>,
    reach: Option<Reach>,
    unfinished: Option<Unfinished>,
    /// The agent has had a run in this session.
    has_worked: bool,
}

/// Returns the entry's path, or `None` if the session's entry is another agent's to keep.
pub fn remember(home: &Home, process: &Process) -> anyhow::Result<Option<PathBuf>> {
    let session: Session =
        serde_json::from_reader(io::stdin().take(MAX_INPUT_BYTES)).context("standard input describes no session")?;
    let arguments = process::arguments(process.pid);
    // If the agent has just been killed, these are another process's arguments, or none.
    ensure!(process.pid == session.pid && !arguments.is_empty(), "the agent has ended, so its entry stays as it is");
    let arguments = arguments.get(1..).unwrap_or_default();
    let path = home.restore().join(format!("{}.json", key_of(&session)));
    let stored = versioned::load::<RestoreEntry>(&path, VERSION).ok().flatten();
    if stored.as_ref().is_some_and(|stored| !may_replace(home, stored, &session)) {
        return Ok(None);
    }
    let tmux = match locate(process) {
        Ok(place) => place,
        // A machine that shuts down may stop tmux first.
        Err(_) => last_known_place(stored, &session),
    };
    let flags = session.agent.about().flags.context("that agent writes its own entries")?;
    let sorted = flags.sort(arguments);
    let choices = session.reach.as_ref().map(|reach| reach.choices.clone()).unwrap_or_default();
    let entry = RestoreEntry {
        v: VERSION,
        instance: session.instance,
        saved_at: Timestamp::now(),
        agent: Some(session.agent.kind()),
        session_id: Some(session.session_id),
        session_file: session.session_file.unwrap_or_default(),
        cwd: session.cwd,
        is_named: session.name.is_some(),
        name: session.name.or(session.label),
        agent_dir: session.agent.driver().settings_folder()?.to_string_lossy().into_owned(),
        session_dir: std::env::var(session.agent.about().sessions_variable).ok(),
        command: Vec::new(),
        flags: flags.with_present(sorted.safe, &choices),
        secret_flags: sorted.secret,
        unsafe_flags: sorted.not_safe,
        reach: session.reach,
        unfinished: session.unfinished,
        restored_from: session.handover.map(|handover| handover.from),
        owner: false,
        launch: session.launch,
        tmux,
        rex: None,
    };
    let line = serde_json::to_string(&entry)? + "\n";
    atomic_file::write(&path, line.as_bytes(), Owner::Command)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Some(path))
}

/// An agent that only looks at a session, or shares it with a live one, leaves its entry alone.
fn may_replace(home: &Home, stored: &RestoreEntry, session: &Session) -> bool {
    let restored_from = session.handover.as_ref().map(|handover| &handover.from);
    let is_own = stored.instance == session.instance || Some(&stored.instance) == restored_from;
    let has_it_open = |record: Record| record.session_id == stored.session_id;
    is_own || session.has_worked && !live_records::of_agent(home, &stored.instance).is_some_and(has_it_open)
}

/// The file is named after the session, so that a session's new entry replaces its old one.
fn key_of(session: &Session) -> String {
    let mut hash = FnvHasher::default();
    hash.write(format!("{}{}", session.session_id, session.agent.name()).as_bytes());
    format!("{:016x}", hash.finish())
}

/// `None` outside tmux, and for a process that has only inherited a pane's variables.
fn locate(process: &Process) -> Result<Option<TmuxPlace>, pictl_tmux::Error> {
    let Some(Enclosing { socket, pane: Some(pane), .. }) = Enclosing::from_env() else { return Ok(None) };
    let server = Server::new(&socket, TMUX_TIMEOUT);
    let pane = server.pane(&pane)?;
    if Terminal::of(process.pid).is_none_or(|terminal| Terminal::at(Path::new(&pane.tty)) != Some(terminal)) {
        return Ok(None);
    }
    let run = server.list()?.server_run();
    Ok(Some(TmuxPlace {
        socket,
        server_pid: run.pid,
        server_started_at: Some(run.started_at),
        named_by: server.window_named_by(&pane.id)?,
        session: pane.session,
        window_index: pane.window_index,
        window: pane.window,
        pane: pane.id,
        pane_index: pane.index,
    }))
}

fn last_known_place(stored: Option<RestoreEntry>, session: &Session) -> Option<TmuxPlace> {
    let own = stored.filter(|entry| entry.instance == session.instance);
    own.and_then(|entry| entry.tmux).or_else(|| session.handover.as_ref()?.tmux.clone())
}
