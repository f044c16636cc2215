//! `pictl`, the command line. It asks the daemon, shows the answer, and does what needs the
//! user's own terminal or environment.
//!
//! [`cli`] lists the commands, and [`commands`] has one file for each. [`daemon`] is the way to `pid`,
//! [`view`] lays out text, and [`dashboard`] is the full-screen list.

mod actions;
mod agent_commands;
mod agents;
mod answering;
mod arguments;
mod caller;
mod cli;
mod clock;
mod commands;
mod daemon;
mod dashboard;
mod exit;
mod extension;
mod git_pager;
mod install;
mod launch;
mod line_editing;
mod path_link;
mod pi;
mod program;
mod search_path;
mod service;
mod terminal;
mod text_input;
mod tmux_conf;
mod view;

use std::process::ExitCode;

use crate::commands::completions;

pub fn main() -> ExitCode {
    let for_completion = || completions::with_candidates(cli::command());
    clap_complete::CompleteEnv::with_factory(for_completion).var(completions::VARIABLE).complete();
    cli::run().map_or_else(|error| exit::report(&error), |()| ExitCode::SUCCESS)
}
