use std::os::unix::process::CommandExt;

use anyhow::ensure;

use crate::daemon::{Daemon, search_path};
use crate::review::{self, Visit};
use crate::subject::Subject;
use crate::terminal;

/// Read and comment on an agent's or a task's work, and land it
///
/// It takes the whole screen, where ? shows the keys. Comments are kept until they are sent.
#[derive(clap::Args)]
pub struct Args {
    /// A task's whole name, an id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required_unless_present = "visit")]
    target: Vec<String>,
    /// Open the shell or the editor that another machine's review asks for
    #[arg(long, hide = true, value_parser = |json: &str| serde_json::from_str::<Visit>(json))]
    visit: Option<Visit>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(visit) = args.visit {
        search_path::complete()?;
        return Err(visit.command_on(None)?.exec().into());
    }
    ensure!(terminal::is_interactive(), "a review needs a terminal; `pictl diff` prints the same changes");
    review::run(Subject::find(&mut Daemon::connect()?, &args.target.join(" "))?)
}
