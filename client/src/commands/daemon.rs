use anyhow::bail;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::{DaemonInfo, Hello};
use serde_json::json;

use crate::daemon::{Daemon, lifecycle};
use crate::output::{self, say};

/// Start, stop or ask after the daemon; other commands start it as needed
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say whether it runs; exit 1 if not
    Status {
        /// Print {running, pid, version, protocol, socket}
        #[arg(long)]
        json: bool,
    },
    /// Start it, unless it runs
    Start {
        /// Do nothing after `pictl daemon stop`, and print nothing
        #[arg(long)]
        unless_stopped: bool,
    },
    /// Stop it; agents leave it stopped until your next pictl command
    Stop,
    /// Stop it and start it again; no agent is disturbed
    Restart,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    match args.action {
        Action::Status { json } => status(&home, json)?,
        Action::Start { unless_stopped: true } => {
            lifecycle::start_unless_stopped(&home)?;
        }
        Action::Start { unless_stopped: false } => {
            // Only an answer shows that the daemon is not just leaving.
            Daemon::connect()?.call(&Hello {})?;
            status(&home, false)?;
        }
        Action::Stop => match lifecycle::stop(&home)? {
            Some(daemon) => say!("stopped the daemon ({})", describe(&daemon))?,
            None => say!("the daemon is not running")?,
        },
        Action::Restart => {
            lifecycle::restart(&home)?;
            status(&home, false)?;
        }
    }
    Ok(())
}

fn status(home: &Home, json: bool) -> anyhow::Result<()> {
    let daemon = lifecycle::running_daemon(home)?;
    if json {
        let daemon = daemon.as_ref();
        output::print_json(&json!({
            "running": daemon.is_some(),
            "pid": daemon.map(|daemon| daemon.pid).filter(|pid| *pid != 0),
            "version": daemon.map(|daemon| &daemon.version),
            "protocol": daemon.map(|daemon| daemon.protocol),
            "socket": home.socket().to_string_lossy(),
        }))?;
    }
    match daemon {
        None => bail!("the daemon is not running; any other pictl command starts it"),
        Some(_) if json => Ok(()),
        Some(daemon) => Ok(say!("the daemon is running ({})", describe(&daemon))?),
    }
}

pub fn describe(daemon: &DaemonInfo) -> String {
    match daemon.pid {
        0 => format!("outside this sandbox, version {}", daemon.version),
        pid => format!("pid {pid}, version {}", daemon.version),
    }
}
