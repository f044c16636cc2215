use pictl_protocol::methods::profiles::ListProfiles;

use crate::daemon::Daemon;
use crate::{pi, program};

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
    let mut command = match saved {
        Some(main) => pi::command_in("pi", &main.cwd)?,
        None => std::process::Command::new("pi"),
    };
    command.args(["--pictl-profile", &args.profile, "--pictl-connect", "auto"]).args(&args.options);
    Err(program::replace_with(&mut command))
}
