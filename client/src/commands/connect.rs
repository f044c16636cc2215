use pictl_agents::Agent;
use pictl_protocol::methods::profiles::ListProfiles;

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::launch::{self, Purpose, Start};

/// Open Pi on a profile's main conversation; if that is open elsewhere, as a window of it, in this folder
#[derive(clap::Args)]
pub struct Args {
    /// The profile
    profile: String,
    /// More options for Pi
    #[arg(last = true, value_name = "PI OPTIONS")]
    options: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let found = Daemon::connect()?.call(&ListProfiles { name: Some(args.profile.clone()) })?.pop();
    // This only decides the folder to start in. Which Pi gets the lease is decided when each asks for it.
    let main = found.filter(|profile| profile.owner.is_none()).and_then(|profile| profile.main);
    let saved =
        main.filter(|main| main.session_file.as_ref().is_some_and(|file| std::fs::exists(file).unwrap_or(false)));
    let folder = saved.map_or_else(folders::current_as_text, |main| Ok(main.cwd))?;
    let ours = ["--pictl-profile", &args.profile, "--pictl-connect", "auto"].map(String::from);
    launch::start_here(Start::new(Agent::Pi, &folder, Purpose::Plain, [&ours[..], &args.options].concat()), None)
}
