use std::time::{Duration, Instant};

use anyhow::Context;
use pictl_protocol::ids::{MessageId, ProfileWindowId};
use pictl_protocol::methods::profiles::Tell;

use crate::daemon::Daemon;
use crate::{caller, input, output};

const TIMEOUT: Duration = Duration::from_secs(20);

/// Send a message to a profile's main agent, exactly once; with no owner it waits for the next
#[derive(clap::Args)]
pub struct Args {
    /// The profile
    profile: String,
    /// The message; what is piped in is joined to it, and - waits for that
    text: Vec<String>,
    /// Send it to this window or background agent instead; its id from `pictl ls` will do
    #[arg(long, value_name = "ID")]
    to: Option<String>,
    /// Print {id, connected}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let text = input::message(&args.text)?;
    let to = args.to.map(ProfileWindowId::from);
    // With an id, the request is safe to repeat.
    let request =
        Tell { profile: args.profile, to, text, id: Some(MessageId::random()), from: caller::enclosing_agent() };
    let accepted = Daemon::connect()?.call_across_restarts(&request, Some(Instant::now() + TIMEOUT))?;
    let accepted = accepted.context("the daemon did not answer, so the message may or may not be queued")?;
    let told = if accepted.connected { "queued" } else { "queued for the next owner" };
    Ok(if args.json { output::print_json(&accepted) } else { output::say!("{told}") }?)
}
