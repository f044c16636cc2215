//! What is made sure of before an agent opens a session by its id.

use std::path::Path;

use anyhow::{bail, ensure};
use pictl_agents::{Agent, version_of};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::sessions::{ClaimSessionId, FindSession, SavedSession, SessionDirs};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::checks::Command;
use super::{Checks, Purpose};
use crate::daemon::Daemon;

/// The session as it is now, where an agent that had this process's variables would look for it.
pub fn find(agent: Agent, id: &str) -> anyhow::Result<SavedSession> {
    let places = agent.sessions_place().map(|place| [(agent.name().into(), place)].into());
    let dirs = SessionDirs { cwd: "/".into(), places, ..SessionDirs::default() };
    Ok(Daemon::connect()?.call_slow(&FindSession { dirs, session: id.into(), agent: Some(agent.kind()) })?)
}

pub fn held_by(agent: Agent, holder: &InstanceId) -> String {
    format!("another {} ({}) has that session", agent.kind(), holder.short())
}

impl Checks {
    /// Notes the session that the agent is told to open, and picks the command of the release that has it.
    pub fn expect_session(&mut self, id: &str) {
        let found = self.agent.about().makes_missing_session_since.map(|_| find(self.agent, id));
        if let Some(release) = found.and_then(|found| found.ok()?.release) {
            self.invocation = self.agent.driver().invocation_of(release);
            self.release = Some(release);
        }
        self.session = Some(id.into());
    }
}

pub(super) fn check(checks: &Checks, command: &Command) -> anyhow::Result<()> {
    let Checks { agent, session, purpose, folder, .. } = checks;
    let (about, kind) = (agent.about(), agent.kind());
    // To take a restore entry tells whether its session is open.
    let is_restore = matches!(purpose, Purpose::Restore(_));
    let is_needed = about.makes_missing_session_since.is_some() || !is_restore && !about.claims_session_files;
    let Some(id) = session.as_deref().filter(|_| is_needed) else { return Ok(()) };
    let program = match command {
        Command::Program(argv) => &argv[0],
        Command::Defined(_) => checks.command_name(),
    };
    let version = || version_of(program.as_ref()).ok().flatten();
    let found = match find(*agent, id) {
        Ok(found) => found,
        Err(error) => {
            // A wrapper may choose another place. Most agents then tell by themselves of a session that they lack.
            let Some(first_release) = about.makes_missing_session_since else { return Ok(()) };
            let place = agent.sessions_place().unwrap_or_default();
            let is_elsewhere = !Path::new(&place).exists() && version().is_none_or(|it| it.major < first_release);
            ensure!(is_elsewhere, "{kind} was not started, because that session was not found in {place}: {error:#}");
            return Ok(());
        }
    };
    if let Some(holder) = found.held_by.filter(|_| !is_restore) {
        bail!(Error::new(ErrorKind::Busy, held_by(*agent, &holder)));
    }
    // The server that pictl would give it could only show the conversation.
    if !is_restore && agent.is_on_shared_server(id) {
        let advice = agent.advice_to_join(folder, id);
        bail!(Error::new(ErrorKind::Busy, format!("that session is still loaded; {advice}")));
    }
    if let Some(wanted) = found.release
        && let Some(version) = version().filter(|version| version.major != wanted)
    {
        let can_take_over = found.awaits_takeover && version.major > wanted;
        let or_upgrade = if can_take_over { ", or first start the new release once, to take it over" } else { "" };
        let fix = format!("open it with {kind} {wanted}{or_upgrade}");
        bail!("that session belongs to {kind} {wanted}, and {program} is release {version}; {fix}");
    }
    if !is_restore {
        let for_parent = matches!(command, Command::Defined(_));
        Daemon::connect()?.call(&ClaimSessionId { agent: kind, id: id.into(), for_parent })?;
    }
    Ok(())
}
