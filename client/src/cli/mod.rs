//! The list of commands. Each declares its arguments in its own file.

mod help;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{self, completions};
use crate::output::exit;

/// Mission control for many Pi coding agents: see which one needs you, and go there.
#[derive(Parser)]
#[command(name = "pictl", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

/// Names each command's module once, for both its arguments and its `run`.
macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant(commands::$module::Args),)*
            /// Write the manual pages, for the release archive
            #[command(hide = true)]
            Man { folder: PathBuf },
        }

        impl Command {
            /// Declares only the command that is named, for declaring all would take a tenth of `ls`.
            fn parse_alone() -> Option<Self> {
                match std::env::args_os().nth(1)?.to_str()? {
                    $(stringify!($module) => parse_args().map(Self::$variant),)*
                    _ => None,
                }
            }

            fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Self::$variant(args) => commands::$module::run(args),)*
                    Self::Man { folder } => Ok(clap_mangen::generate_to(command(), folder)?),
                }
            }
        }
    };
}

commands! {
    Dashboard => dashboard,
    Sidebar => sidebar,
    Ls => ls,
    Watch => watch,
    Jump => jump,
    Next => next,
    Back => back,
    Mark => mark,
    Mute => mute,
    Status => status,

    New => new,
    Answer => answer,
    Send => send,
    Receipt => receipt,
    Read => read,
    Wait => wait,
    Interrupt => interrupt,
    Attach => attach,
    Diff => diff,
    Rename => rename,
    Close => close,

    Sessions => sessions,
    Resume => resume,
    Clean => clean,
    Restore => restore,

    Profile => profile,
    Connect => connect,
    Ask => ask,
    Tell => tell,
    Handoffs => handoffs,
    Setup => setup,
    Tmux => tmux,
    Hook => hook,
    Completions => completions,
    Service => service,
    Doctor => doctor,
    Daemon => daemon,
    Socket => socket,
    Schema => schema,
    Proxy => proxy,
    Act => act,
    Plugin => plugin,
    Start => start,
}

/// The whole parser.
pub fn command() -> clap::Command {
    help::with_help(Cli::command())
}

pub fn main() -> ExitCode {
    let for_completion = || completions::with_candidates(command());
    clap_complete::CompleteEnv::with_factory(for_completion).var(completions::VARIABLE).complete();
    run().map_or_else(|error| exit::report(&error), |()| ExitCode::SUCCESS)
}

fn run() -> anyhow::Result<()> {
    // Help and mistakes are left to the whole parser.
    let parse_whole = || Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit()).command;
    let command = Command::parse_alone().or_else(parse_whole);
    command.unwrap_or(Command::Dashboard(commands::dashboard::Args::default())).run()
}

fn parse_args<A: Args>() -> Option<A> {
    let matches = A::augment_args(clap::Command::new("pictl")).try_get_matches_from(std::env::args_os().skip(1));
    A::from_arg_matches(&matches.ok()?).ok()
}
