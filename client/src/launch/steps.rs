//! `pictl start`: what a start's script has pictl do.

use std::io::{self, Read};
use std::os::unix::process::parent_id;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::Setup;
use crate::daemon::tasks;
use anyhow::{Context, ensure};
use pictl_agents::{Invocation, environment};
use pictl_git::Git;
use pictl_protocol::methods::restore::ReleaseEntry;
use pictl_protocol::task::PORT_VARIABLE;
use rustix::termios::{QueueSelector, tcflush};

use super::channel::{self, Stage};
use super::checks::Command as AgentCommand;
use super::script::{self, Language, print};
use super::{Checks, here};
use crate::daemon::Daemon;
use crate::program;

const MAX_DEFINITION_BYTES: u64 = 1024 * 1024;

#[derive(clap::Subcommand)]
pub enum Step {
    /// Print the script for the request in a file, in the language of the shell that runs this
    Script {
        file: PathBuf,
        /// The shell was started for this request alone
        #[arg(long)]
        own_shell: bool,
    },
    /// Carry out the request in a file through sh, for a shell with another language
    ThroughSh { file: PathBuf },
    /// Tell the waiting command how far the script is, and fail if that has gone
    Report { file: PathBuf, stage: Reported },
    /// Print the commands that unset all other variables
    KeepOnly { names: Vec<String> },
    /// Run a worktree's set-up command
    Setup { worktree: PathBuf, main_checkout: PathBuf, command: String },
    /// Make the last checks for an alias or a function, whose text is on standard input
    Check(Last),
    /// Make the last checks, and become the agent
    Become(Last),
    /// Give back a restore entry that was taken for this shell
    Release { key: String },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Reported {
    Preparing,
    SettingUp,
    Ended,
}

#[derive(clap::Args)]
pub struct Last {
    #[arg(value_parser = |json: &str| serde_json::from_str::<Checks>(json))]
    checks: Checks,
    #[arg(long)]
    watched: Option<PathBuf>,
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Step {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Script { file, own_shell } => print(&script::write(&channel::take_request(&file)?, own_shell)?),
            Self::ThroughSh { file } => here::through_sh(channel::take_request(&file)?),
            Self::Report { file, stage } => channel::report(&file, stage.of(parent_id())),
            Self::KeepOnly { names } => {
                let language = Language::of_parent()?;
                let others = environment::passed_on().filter(|(name, _)| !names.contains(name));
                print(&others.map(|(name, _)| language.assign(&name, None) + "\n").collect::<String>())
            }
            Self::Setup { worktree, main_checkout, command } => Setup { command, worktree, main_checkout }.run(),
            Self::Check(last) => {
                let mut definition = Vec::new();
                io::stdin().take(MAX_DEFINITION_BYTES).read_to_end(&mut definition)?;
                last.check(&AgentCommand::Defined(&String::from_utf8_lossy(&definition)), parent_id())
            }
            Self::Become(last) => {
                let argv = [last.program(), last.arguments.clone()].concat();
                last.check(&AgentCommand::Program(&argv), std::process::id())?;
                Err(program::replace_with_argv(&argv))
            }
            Self::Release { key } => Ok(Daemon::connect()?.call(&ReleaseEntry { key }).map(drop)?),
        }
    }
}

impl Reported {
    fn of(self, pid: u32) -> Stage {
        match self {
            Self::Preparing => Stage::Preparing(pid),
            Self::SettingUp => Stage::SettingUp(pid),
            Self::Ended => Stage::Ended,
        }
    }
}

impl Last {
    fn program(&self) -> Vec<String> {
        let name = self.checks.agent.name();
        match &self.checks.invocation {
            Invocation::Exactly(command) => command.clone(),
            Invocation::ByNameOr(command) if which::which(name).is_err() => command.clone(),
            _ => vec![name.into()],
        }
    }

    /// `pid` is the process that runs the agent.
    fn check(&self, command: &AgentCommand, pid: u32) -> anyhow::Result<()> {
        let outcome = self.checks.make(command);
        let Some(file) = &self.watched else { return outcome };
        // A key that was pressed in the pane meanwhile must not answer the agent's first question.
        let _ = tcflush(io::stderr(), QueueSelector::IFlush);
        let stage =
            outcome.as_ref().map_or_else(|error| Stage::Refused(format!("{error:#}")), |()| Stage::Running(pid));
        channel::report(file, stage).and(outcome)
    }
}

impl Setup {
    /// In a pane, the waiting command keeps the deadline, and closes the pane when it has passed.
    pub fn run(&self) -> anyhow::Result<()> {
        self.run_with_port(tasks::port_for(&self.worktree.to_string_lossy()))
    }

    pub fn run_with_port(&self, port: Option<u16>) -> anyhow::Result<()> {
        let Self { command, worktree, main_checkout } = self;
        let mut sh = Command::new("sh");
        sh.args(["-c", command]).current_dir(worktree).env("PICTL_MAIN_CHECKOUT", main_checkout);
        sh.envs(port.map(|port| (PORT_VARIABLE, port.to_string())));
        let run = || {
            let status = sh
                .stdin(Stdio::null())
                .stdout(io::stderr())
                .status()
                .context("cannot run sh for the set-up command")?;
            ensure!(status.success(), "`{command}` ended with {status}; it is the `setup` of config.toml");
            Ok(())
        };
        pictl_git::worktree::set_up(&Git::in_background(&|| true), worktree, run)
    }
}
