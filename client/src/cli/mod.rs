//! The list of commands. Each declares its arguments in its own file.

mod help;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{self, completions};
use crate::output::{exit, say};

/// Mission control for many coding agents: see which one needs you, and go there.
#[derive(Parser)]
#[command(name = "pictl", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

/// Names each command once, for its arguments, its `run`, and its group and examples in the help.
macro_rules! commands {
    ($($heading:literal { $($variant:ident => $module:ident: $examples:expr,)* })* hidden { $($hidden:tt)* }) => {
        const GROUPS: &[(&str, &[help::Examples])] = &[$(($heading, &[$((stringify!($module), &$examples)),*])),*];
        commands!($($($variant => $module,)*)* $($hidden)*);
    };
    ($($variant:ident => $module:ident),*) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant(commands::$module::Args),)*
            /// Write the manual pages, for the release archive
            #[command(hide = true)]
            Man { folder: PathBuf },
            /// Print the licences of the embedded syntax definitions, for the release archive
            #[command(hide = true)]
            SyntaxNotices,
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
                    Self::SyntaxNotices => print_syntax_notices(),
                }
            }
        }
    };
}

// The daily ones come first.
commands! {
    "See who needs you, and go there" {
        Dashboard => dashboard: ["pictl"],
        Ls => ls: ["pictl ls", "pictl ls upload", "pictl ls --status waiting/dialog --json"],
        Next => next: ["pictl next"],
        Jump => jump: ["pictl jump upload"],
        Back => back: ["pictl back"],
        History => history: ["pictl history", "pictl history --since 8h"],
        Sidebar => sidebar: ["pictl sidebar --follow"],
    }
    "Start, answer, review and finish" {
        New => new: [r#"pictl new "explain this project""#, r#"pictl new -w fix-upload "fix the upload""#],
        Answer => answer: ["pictl answer 8ab6", "pictl answer 8ab6 yes"],
        Send => send: [r#"pictl send 8ab6 --wait "run the tests""#, "pictl send 8ab6 --command /review"],
        Read => read: ["pictl read upload --last 5"],
        Review => review: ["pictl review fix-upload"],
        Diff => diff: ["pictl diff upload --stat", "pictl diff upload -- src/upload.js"],
        Interrupt => interrupt: ["pictl interrupt 8ab6"],
        Attach => attach: ["pictl attach upload"],
        Close => close: ["pictl close 8ab6 --worktree"],
    }
    "Take a task to its base" {
        Tasks => tasks: ["pictl tasks", "pictl tasks --all --json"],
        Land => land: ["pictl land fix-upload", "pictl land refunds coupons --fix", "pictl land refunds --pr"],
        Discard => discard: ["pictl discard fix-upload", "pictl discard --landed"],
        Path => path: [r#"cd "$(pictl path fix-upload)""#],
    }
    "Keep the list tidy" {
        Rename => rename: [r#"pictl rename 8ab6 "fix upload""#],
        Mark => mark: ["pictl mark read --all", "pictl mark unread upload"],
        Mute => mute: ["pictl mute upload", "pictl mute --off upload"],
    }
    "Go back to a conversation" {
        Sessions => sessions: ["pictl sessions", r#"pictl sessions upload "rate limit""#],
        Resume => resume: ["pictl resume", r#"pictl resume "fix upload""#],
        Restore => restore: ["pictl restore --dry-run", "pictl restore"],
        Clean => clean: ["pictl clean --dry-run"],
    }
    "Work with profiles" {
        Profile => profile: ["pictl profile create work", "pictl profile ls"],
        Connect => connect: ["pictl connect work"],
        Ask => ask: [r#"pictl ask work "update the changelog""#],
        Tell => tell: [r#"pictl tell work "the deploy has finished""#],
        Complete => complete: ["pictl complete b06a1584"],
        Handoffs => handoffs: ["pictl handoffs work --search upload"],
    }
    "Write scripts" {
        Wait => wait: ["pictl wait upload --timeout 10m", "pictl wait --all 8ab6 c41f"],
        Receipt => receipt: ["pictl receipt 8ab6 5f0c2a91 --wait"],
        Watch => watch: ["pictl watch --json"],
        Status => status: ["pictl status --tmux"],
        Socket => socket: ["pictl socket"],
        Schema => schema: ["pictl schema > pictl.schema.json"],
        Proxy => proxy: ["ssh devbox pictl proxy"],
        Act => act: ["cat request.json | pictl act"],
    }
    "Set up and repair" {
        Setup => setup: ["pictl setup", "pictl setup --tmux", "pictl setup --remove"],
        Doctor => doctor: ["pictl doctor"],
        Tmux => tmux: ["pictl tmux >> ~/.tmux.conf"],
        Hook => hook: [r#"eval "$(pictl hook zsh)""#],
        Completions => completions: [r#"eval "$(pictl completions zsh)""#],
        Service => service: ["pictl service status", "pictl service install"],
        Daemon => daemon: ["pictl daemon status", "pictl daemon restart"],
    }
    hidden { Plugin => plugin, Start => start }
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

/// Their crate has them only in a compressed file, which no script can read.
fn print_syntax_notices() -> anyhow::Result<()> {
    for licence in two_face::acknowledgement::listing().for_syntaxes() {
        say!("\n-------- {}\n\n{}", licence.rel_path.display(), licence.text)?;
    }
    Ok(())
}

fn parse_args<A: Args>() -> Option<A> {
    let matches = A::augment_args(clap::Command::new("pictl")).try_get_matches_from(std::env::args_os().skip(1));
    A::from_arg_matches(&matches.ok()?).ok()
}
