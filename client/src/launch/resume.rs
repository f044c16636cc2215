//! Reopening a saved session in this terminal.

use std::path::Path;

use pictl_protocol::methods::instances::Jump;
use pictl_protocol::methods::sessions::{ClaimSession, Holder, SavedSession};
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::agents::pi;
use crate::daemon::Daemon;
use crate::daemon::jump::JumpOptions;
use crate::launch::{self, Purpose, Start};
use crate::output;

/// Becomes the Pi of `session`. If a Pi has it open already, goes there instead.
pub fn resume(session: &SavedSession, pi_options: &[String]) -> anyhow::Result<()> {
    let agent_dir = pi::agent_dir()?.to_string_lossy().into_owned();
    let claim = ClaimSession { path: session.path.clone(), agent_dir: Some(agent_dir), for_parent: false };
    if let Some(holder) = Daemon::connect()?.call(&claim)?.holder {
        return Ok(jump_to_holder(&holder)?);
    }
    let start = start_of(session, pi_options);
    if let Some(missing) = session.cwd.as_ref().filter(|own| !Path::new(own).is_dir()) {
        output::note(&format!(
            "pictl: the folder {missing} is missing; Pi will offer to go on in {}",
            start.checks.folder
        ));
    }
    launch::start_here(start, None)
}

pub fn start_of(session: &SavedSession, pi_options: &[String]) -> Start {
    let arguments = [&["--session".into(), session.path.clone()], pi_options].concat();
    Start::new(None, &pi::folder_to_resume_in(session), Purpose::Resume(session.path.clone()), arguments)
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
