use std::io::{self, Write};

use pictl_protocol::filter::{Filter, StatusPattern};
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::problem::Problem;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::daemon::{self, Daemon};
use crate::extension::{Condition, Installation};
use crate::view;

/// List the live Pis, most urgent first
#[derive(clap::Args, Default)]
pub struct Args {
    /// Keep rows that have all these words in their project, branch, name, status, model or place
    text: Vec<String>,
    /// Keep rows with this status, such as running, waiting/dialog or idle
    #[arg(long, short)]
    status: Option<StatusPattern>,
    /// Also list the Pis that another Pi started
    #[arg(long)]
    children: bool,
    /// Print the rows as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let filter = Filter { text: (!args.text.is_empty()).then(|| args.text.join(" ")), status: args.status };
    let filtered = filter.text.is_some() || filter.status.is_some();
    let request = List { filter: Some(filter), scope: Scope { children: args.children, remote: true } };
    let mut daemon = Daemon::connect()?;
    if args.json {
        return print_json(&mut daemon, &request);
    }

    let snapshot = daemon.call(&request)?;
    if snapshot.instances.is_empty() {
        view::say!("{}", advice(filtered))?;
    } else {
        view::instances::table(&snapshot.instances).print()?;
    }
    view::warn_of_problems(&snapshot.problems);
    daemon::versions::warn_of_extensions(&snapshot.instances);
    Ok(())
}

/// The rows are passed on as they came, with any keys of a later release.
fn print_json(daemon: &mut Daemon, request: &List) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Unparsed {
        instances: Box<RawValue>,
        problems: Vec<Problem>,
    }
    let snapshot: Unparsed = daemon.call_as(request)?;
    writeln!(io::stdout(), "{}", snapshot.instances.get())?;
    view::warn_of_problems(&snapshot.problems);
    Ok(())
}

fn advice(filtered: bool) -> &'static str {
    if filtered {
        "No live Pi matches. Run `pictl ls` to see them all."
    } else if Installation::locate().is_ok_and(|extension| extension.condition() == Condition::Absent) {
        "No Pi is running in tmux. Run `pictl setup` to install the extension, then start `pi`."
    } else {
        "No Pi is running. Start `pi`, in tmux if you want to jump to it, and it will appear here."
    }
}
