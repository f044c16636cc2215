//! The list of commands. Each declares its arguments in its own file.

use clap::{Parser, Subcommand};

use crate::commands;

const FOOTER: &str = "\
A TARGET is an id or four or more of its first characters, a tmux pane such as %3, a pid, or text.

Exit codes: 0 done, 1 failed, 2 usage, 3 no such target or ambiguous, 4 busy, 124 timed out.";

/// Mission control for many Pi coding agents: see which one needs you, and go there.
#[derive(Parser)]
#[command(name = "pictl", version, after_help = FOOTER, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

/// Names each command's module once, for both its arguments and its `run`.
macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant(commands::$module::Args),)*
        }

        impl Command {
            fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Self::$variant(args) => commands::$module::run(args),)*
                }
            }
        }
    };
}

commands! {
    Dashboard => dashboard,
    Ls => ls,
    Watch => watch,
    Jump => jump,
    Next => next,
    Back => back,
    Mark => mark,
    Status => status,

    Send => send,
    Read => read,
    Wait => wait,
    Interrupt => interrupt,
    Attach => attach,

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
    Man => man,
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        self.command.unwrap_or(Command::Dashboard(commands::dashboard::Args::default())).run()
    }
}
