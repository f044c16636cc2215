use pictl_protocol::home::Home;

use crate::daemon::Daemon;
use crate::output;

/// Print the path of the daemon's socket, and see that it is listening
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> anyhow::Result<()> {
    Daemon::connect()?;
    Ok(output::say!("{}", Home::from_env()?.socket().display())?)
}
