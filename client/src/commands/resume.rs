use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::ensure;
use pictl_protocol::methods::instances::Jump;
use pictl_protocol::methods::sessions::{ClaimSession, FindSession, SavedSession};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::jump::Travel;
use super::sessions::Place;
use crate::daemon::Daemon;
use crate::dashboard::{self, Tab};
use crate::{pi, program, view};

/// Reopen a saved session in its own folder; if a Pi has it open, go there
#[derive(clap::Args)]
pub struct Args {
    /// A number from `pictl sessions`, an id or its start, or a file; without it, a picker opens
    session: Option<String>,
    #[command(flatten)]
    place: Place,
    /// More options for Pi
    #[arg(last = true, value_name = "PI OPTIONS")]
    options: Vec<String>,
}

pub fn run(Args { session, place, mut options }: Args) -> anyhow::Result<()> {
    let shelf = place.shelf()?;
    if let Some(folder) = shelf.session_dir.clone().filter(|_| place.session_dir.is_some()) {
        options.splice(..0, ["--session-dir".into(), folder]);
    }
    let Some(mut session) = session else {
        let on_a_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        ensure!(on_a_terminal, "the picker needs a terminal; name a session from `pictl sessions`");
        return dashboard::run(Tab::Saved, None, shelf, &options);
    };
    if session.contains('/') || session.ends_with(".jsonl") {
        session = std::path::absolute(Path::new(&session))?.to_string_lossy().into_owned();
    }
    open(&Daemon::connect()?.call_slow(&FindSession { shelf, session })?, &options)
}

/// Becomes the Pi of `session`, or goes to the one that it has.
pub fn open(session: &SavedSession, options: &[String]) -> anyhow::Result<()> {
    let agent_dir = Some(pi::agent_dir()?.to_string_lossy().into_owned());
    let Some(holder) = Daemon::connect()?.call(&ClaimSession { path: session.path.clone(), agent_dir })?.holder else {
        let mut command = pi::command_in("pi", session.cwd.as_deref().unwrap_or("."))?;
        return Err(program::replace_with(command.args(["--session", &session.path]).args(options)));
    };
    let held = format!("another Pi (pid {}) has that session", holder.pid);
    if holder.opening {
        return Err(Error::new(ErrorKind::Busy, held).into());
    }
    Travel::default()
        .go(|caller| Jump { target: holder.id.to_string(), caller })
        .map_err(|error| Error::new(ErrorKind::Busy, format!("{held}, and {error}")))?;
    view::note(&format!("pictl: {held}; went there"));
    Ok(())
}
