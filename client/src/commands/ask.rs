use std::io::{Seek, Write};

use pictl_agents::Agent;
use pictl_protocol::methods::profiles::ListProfiles;

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::input;
use crate::launch::{self, Purpose, Start};

/// Have a Pi do one task here for a profile, and print its reply; it leaves a handoff too
#[derive(clap::Args)]
pub struct Args {
    /// The profile
    profile: String,
    /// The task; what is piped in is joined to it, and - waits for that
    text: Vec<String>,
    /// More options for Pi; with no word before the --, these words are the task
    #[arg(last = true, value_name = "PI OPTIONS")]
    options: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    Daemon::connect()?.call(&ListProfiles { name: Some(args.profile.clone()) })?;
    let (words, options) = if args.text.is_empty() { (args.options, Vec::new()) } else { (args.text, args.options) };
    let text = input::message(&words)?;
    anyhow::ensure!(!text.trim().is_empty(), "the task is empty");
    // The task goes in as input. There Pi takes no word of it for an option or a file, and `ps` does not show it.
    let mut task = tempfile::tempfile()?;
    task.write_all(text.as_bytes())?;
    task.rewind()?;
    let arguments = [vec!["-p".into(), "--pictl-profile".into(), args.profile], options].concat();
    launch::start_here(Start::new(Agent::Pi, &folders::current_as_text()?, Purpose::Plain, arguments), Some(&task))
}
