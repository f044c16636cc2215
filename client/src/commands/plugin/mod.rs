//! What the plugins run, for what they cannot find out or do by themselves.

mod changes;
mod files;
mod identify;
mod listener;
mod remember;
mod task;

use std::path::PathBuf;

use anyhow::Context;
use pictl_agents::{Agent, reach};
use pictl_os::process::{self, Process};
use pictl_protocol::home::Home;

use crate::input::arguments::agent_parser;
use crate::output;

/// For the agents' plugins; each action is about the process that runs it
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print {home, record, handover, reach}, where the record has all that is fixed for that process
    Identify {
        #[arg(value_parser = agent_parser(|_| true), default_value = "pi")]
        agent: Agent,
    },
    /// Print {pid, start_ticks} of the agent's process that listens on a loopback port, or null
    Listener {
        #[arg(value_parser = agent_parser(|_| true))]
        agent: Agent,
        port: u16,
    },
    /// Print how far the process of a Pi can reach
    Reach,
    /// Print the repository, the branch and the count of changes of the agent that is described
    Changes {
        #[arg(value_parser = |json: &str| serde_json::from_str::<changes::Agent>(json))]
        described: changes::Agent,
    },
    /// Touch and watch files, as each line on standard input asks
    Files,
    /// Write the restore entry of the session that standard input describes, and print its path or null
    Remember,
    /// Make a task from a folder and print it; it is undone unless a line then comes on standard input
    Task { folder: PathBuf, branch: String },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    home.prepare()?;
    let agent = caller()?;
    match args.action {
        Action::Identify { agent: kind } => output::print_json(&identify::identify(&home, &agent, kind))?,
        Action::Listener { agent: kind, port } => output::print_json(&listener::on_port(kind, port)?)?,
        Action::Reach => output::print_json(&reach::of(&agent, Agent::Pi))?,
        Action::Changes { described } => output::print_json(&changes::count(&home, &agent, &described)?)?,
        Action::Files => files::serve()?,
        Action::Task { folder, branch } => task::make(&folder, branch)?,
        Action::Remember => output::print_json(&remember::remember(&home, &agent)?)?,
    }
    Ok(())
}

fn caller() -> anyhow::Result<Process> {
    process::find(std::os::unix::process::parent_id()).context("the process that ran this has gone")
}
