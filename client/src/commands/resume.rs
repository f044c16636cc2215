use std::path::Path;

use anyhow::ensure;
use pictl_protocol::methods::sessions::FindSession;

use crate::actions::resume::resume;
use crate::arguments::SessionDirOption;
use crate::daemon::Daemon;
use crate::dashboard::{self, Tab};
use crate::terminal;

/// Reopen a saved session in its own folder; if a Pi has it open, go there
#[derive(clap::Args)]
pub struct Args {
    /// A number from `pictl sessions`, an id or its start, or a file; without it, a picker opens
    session: Option<String>,
    #[command(flatten)]
    dirs: SessionDirOption,
    /// More options for Pi
    #[arg(last = true, value_name = "PI OPTIONS")]
    options: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let dirs = args.dirs.session_dirs()?;
    let mut pi_options = Vec::new();
    // Pi finds the variable and its own setting by itself, but has to be told of our flag.
    if args.dirs.session_dir.is_some()
        && let Some(folder) = &dirs.session_dir
    {
        pi_options.extend(["--session-dir".into(), folder.clone()]);
    }
    pi_options.extend(args.options);

    let Some(mut session) = args.session else {
        ensure!(terminal::is_interactive(), "the picker needs a terminal; name a session from `pictl sessions`");
        return dashboard::run(Tab::Saved, None, dirs, &pi_options);
    };
    if session.contains('/') || session.ends_with(".jsonl") {
        session = std::path::absolute(Path::new(&session))?.to_string_lossy().into_owned();
    }
    let found = Daemon::connect()?.call_slow(&FindSession { shelf: dirs, session })?;
    resume(&found, &pi_options)
}
