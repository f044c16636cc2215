use std::path::Path;

use anyhow::ensure;
use pictl_protocol::methods::sessions::{FindSession, MAX_RANK_DIGITS};

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::dashboard::{self, Tab};
use crate::input::arguments::SessionDirOption;
use crate::launch::resume::resume;
use crate::terminal;

/// Reopen a saved session in its own folder; if a Pi has it open, go there
#[derive(clap::Args)]
pub struct Args {
    /// A name, a number from `pictl sessions`, an id or its start, or a file; without it, a picker opens
    session: Vec<String>,
    #[command(flatten)]
    dirs: SessionDirOption,
    /// More options for Pi
    #[arg(last = true, value_name = "PI OPTIONS")]
    options: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let dirs = args.dirs.session_dirs()?;
    let mut agent_options = Vec::new();
    // Pi finds the variable and its own setting by itself, but has to be told of our flag.
    if args.dirs.session_dir.is_some()
        && let Some(folder) = &dirs.session_dir
    {
        agent_options.extend(["--session-dir".into(), folder.clone()]);
    }
    agent_options.extend(args.options);

    if args.session.is_empty() {
        ensure!(terminal::is_interactive(), "the picker needs a terminal; name a session from `pictl sessions`");
        return dashboard::run(Tab::Saved, None, dirs, &agent_options);
    }
    let mut session = args.session.join(" ");
    if is_path(&session) {
        session = std::path::absolute(Path::new(&session))?.to_string_lossy().into_owned();
    } else if session.len() <= MAX_RANK_DIGITS && session.parse::<usize>().is_ok() {
        // A rank counts within this folder.
        folders::current()?;
    }
    let found = Daemon::connect()?.call_slow(&FindSession { dirs, session })?;
    resume(&found, &agent_options)
}

/// A name may have a slash too, as `fix/upload` does.
fn is_path(word: &str) -> bool {
    let starts_as_path = ["/", "./", "../"].iter().any(|start| word.starts_with(start));
    starts_as_path || word.ends_with(".jsonl") || word.contains('/') && Path::new(word).is_file()
}
