use anyhow::Context;
use pictl_protocol::methods::instances::Get;
use pictl_protocol::text::shell_word;

use crate::daemon::Daemon;
use crate::{caller, output};

/// Print a task's folder, or that of an agent that is on none
#[derive(clap::Args)]
pub struct Args {
    /// A task's whole name, or an agent
    target: String,
}

pub fn run(Args { target }: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let (folder, host) = match daemon.task(&target) {
        Ok(task) => {
            let has_none =
                || format!("{0} has no worktree; `pictl resume {0}` makes it again", shell_word(&task.work.name));
            (task.folder.clone().with_context(has_none)?, task.host)
        }
        Err(error) => {
            let row = daemon.call(&Get { target: caller::target(&target), recount: false }).map_err(|_| error)?;
            (row.cwd.clone().context("its folder is not known")?, row.host.clone())
        }
    };
    host.iter().for_each(|host| output::note(&format!("pictl: that folder is on {host}")));
    Ok(output::print_text(&folder)?)
}
