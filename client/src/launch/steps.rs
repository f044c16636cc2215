//! `pictl start`: what a start's script has pictl do.

use std::io::{self, Read};
use std::os::unix::process::parent_id;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::Setup;
use crate::daemon::tasks;
use anyhow::{Context, ensure};
use pictl_agents::{Agent, Invocation, environment};
use pictl_git::Git;
use pictl_protocol::methods::restore::ReleaseEntry;
use pictl_protocol::task::PORT_VARIABLE;
use rustix::termios::{QueueSelector, tcflush};

use super::channel::{self, Stage};
use super::checks::Command as AgentCommand;
use super::script::{self, Language, print};
use super::{Checks, here, launcher};
use crate::daemon::Daemon;
use crate::input::arguments::agent_parser;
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
    /// Print the command that puts the stand-in for an agent's command first on PATH
    StandInFirst {
        #[arg(value_parser = agent_parser(|_| true))]
        agent: Agent,
    },
    /// Become an agent's launcher, for the stand-in in a folder
    Launcher {
        #[arg(value_parser = agent_parser(|_| true))]
        agent: Agent,
        folder: PathBuf,
        #[arg(last = true)]
        arguments: Vec<String>,
    },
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
                let defined = AgentCommand::Defined(&String::from_utf8_lossy(&definition));
                last.report(last.checks.make(&defined), parent_id())
            }
            Self::Become(last) => {
                let argv = [last.program(), last.arguments.clone()].concat();
                let checked = last.launcher().and_then(|launcher| {
                    last.checks.make(&AgentCommand::Program(&argv))?;
                    Ok(launcher)
                });
                Err(match last.report(checked, std::process::id())? {
                    Some(mut launcher) => program::replace_with(&mut launcher),
                    None => program::replace_with_argv(&argv),
                })
            }
            Self::StandInFirst { agent } => {
                print(&Language::of_parent()?.assign("PATH", Some(&launcher::path_with_stand_in(agent)?)))
            }
            Self::Launcher { agent, folder, arguments } => launcher::stand_in(agent, &folder, arguments),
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
        let name = self.checks.command_name();
        match &self.checks.invocation {
            Invocation::Exactly(command) => command.clone(),
            Invocation::ByNameOr(command) if which::which(name).is_err() => command.clone(),
            _ => vec![name.into()],
        }
    }

    fn launcher(&self) -> anyhow::Result<Option<Command>> {
        let (agent, path) = (self.checks.agent, std::env::var_os("PATH").unwrap_or_default());
        let command = |_| launcher::command(agent, &launcher::folder(agent)?, &path, &self.arguments);
        agent.about().launcher.map(command).transpose()
    }

    /// Tells the waiting command the outcome of the checks. `pid` is the process that runs the agent.
    fn report<T>(&self, outcome: anyhow::Result<T>, pid: u32) -> anyhow::Result<T> {
        let Some(file) = &self.watched else { return outcome };
        // A key that was pressed in the pane meanwhile must not answer the agent's first question.
        let _ = tcflush(io::stderr(), QueueSelector::IFlush);
        let stage = outcome.as_ref().map_or_else(|error| Stage::Refused(format!("{error:#}")), |_| Stage::Running(pid));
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
