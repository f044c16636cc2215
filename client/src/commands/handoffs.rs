use pictl_protocol::home::Home;
use pictl_protocol::methods::profiles::ListHandoffs;
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::daemon::Daemon;
use crate::output::{self, say};

/// List or show the reports that a profile's Pis have handed off; the newest come first
#[derive(clap::Args)]
pub struct Args {
    /// Only this profile's
    profile: Option<String>,
    /// Show the whole of the one whose id starts with this
    #[arg(long, value_name = "ID")]
    show: Option<String>,
    /// Only those with this text in the handoff or its transcript
    #[arg(long, short, value_name = "TEXT")]
    search: Option<String>,
    /// Print them as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = Home::from_env()?.profiles().join(args.profile.as_deref().unwrap_or_default());
    let request = ListHandoffs { profile: args.profile, id: args.show.clone(), search: args.search, limit: None };
    let mut daemon = Daemon::connect()?;
    let found = daemon.call_slow(&request)?;
    let problems = daemon.problems_in(&folder)?;
    output::warn_of_problems(&problems);
    match (&found[..], args.show) {
        ([], Some(id)) => return Err(Error::new(ErrorKind::NotFound, format!("no handoff has the id {id}")).into()),
        (found, _) if args.json => output::print_json(found)?,
        ([], None) if !problems.is_empty() => say!("No handoffs were found among those that can be read.")?,
        ([], None) => say!("No handoffs were found. A window leaves one when it ends.")?,
        (found, Some(_)) => found.iter().try_for_each(output::handoffs::print)?,
        (found, None) => output::print_table(&output::handoffs::table(found))?,
    }
    Ok(())
}
