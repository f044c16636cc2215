use std::io::{self, Write};

use pictl_agents::Agent;
use pictl_agents::pi::settings::loaded_path;
use pictl_protocol::filter::{Filter, StatusPattern};
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::problem::Problem;
use pictl_view::badges::LEGEND;
use pictl_view::list::{group_by_repository, nest};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::daemon::{self, CALL_TIMEOUT, Daemon};
use crate::install::plugin::Installation;
use crate::output;

const ABOUT: &str = "List the live agents, most urgent first";

#[derive(clap::Args, Default)]
#[command(about = ABOUT, long_about = format!("{ABOUT}\n\nThe marks are: {LEGEND}."))]
pub struct Args {
    /// Keep rows that have all these words in their repository, branch, name, status, model or place
    text: Vec<String>,
    /// Keep rows with this status, such as running, waiting/dialog or idle
    #[arg(long, short)]
    status: Option<StatusPattern>,
    /// List every agent that another agent started; without this, the table has only background agents
    #[arg(long)]
    children: bool,
    /// Put the rows under the names of their repositories
    #[arg(long, short, conflicts_with = "json")]
    group: bool,
    /// Show what each session has cost, as the setting list.cost always does
    #[arg(long, conflicts_with = "json")]
    cost: bool,
    /// Print the rows as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let text = (!args.text.is_empty()).then(|| args.text.join(" "));
    let filter = Filter { text, status: args.status, best_first: !args.json };
    let filtered = filter.text.is_some() || filter.status.is_some();
    let scope = Scope { children: args.children, agents: !args.json, remote: true };
    let request = List { filter: Some(filter), recount: true, scope };
    let mut daemon = Daemon::connect()?;
    if args.json {
        return print_json(&mut daemon, &request);
    }

    let mut snapshot = daemon.call(&request)?;
    if args.group {
        group_by_repository(&mut snapshot.instances);
    }
    nest(&mut snapshot.instances);
    if snapshot.instances.is_empty() {
        output::say!("{}", advice(filtered))?;
    } else {
        output::instances::print(&snapshot.instances, args.group, args.cost || daemon.shows_cost())?;
    }
    output::warn_of_problems(&snapshot.problems);
    daemon::versions::warn_of_extensions(&snapshot.instances);
    Ok(())
}

/// The rows are passed on as they came, with any keys of a later release.
fn print_json(daemon: &mut Daemon, request: &List) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Unparsed<'a> {
        #[serde(borrow)]
        instances: &'a RawValue,
        problems: Vec<Problem>,
    }
    let print = |snapshot: Unparsed| {
        writeln!(io::stdout(), "{}", snapshot.instances.get())?;
        output::warn_of_problems(&snapshot.problems);
        Ok(())
    };
    daemon.call_and_read(request, Some(CALL_TIMEOUT), |answer| answer.result().map(print))?
}

fn advice(filtered: bool) -> &'static str {
    if filtered {
        "No live agent matches. Run `pictl ls` to see them all."
    } else if Installation::locate(Agent::Pi).is_ok_and(|pi| loaded_path(&pi.settings_folder, pi.copy()).is_none()) {
        "No agent is running in tmux. Run `pictl setup` to install the extension, then start `pi`."
    } else {
        "No agent is running. Start `pi`, in tmux if you want to jump to it, and it will appear here."
    }
}
