use std::io::{self, IsTerminal};

use pictl_protocol::methods::instances::{Caller, Jump};
use pictl_protocol::rpc::Method;

use crate::daemon::Daemon;
use crate::{caller, program, view};

/// Go to a Pi's pane; outside tmux, attach to it
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    #[command(flatten)]
    travel: Travel,
}

// The options of every command that moves a tmux client.
#[derive(clap::Args, Default)]
pub struct Travel {
    /// The tmux client to move; in a key binding, pass '#{client_name}'
    ///
    /// By default, the client that was last active in this session.
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Print where it landed as JSON, and never attach
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.travel.go(|caller| Jump { target: args.target.join(" "), caller })
}

impl Travel {
    /// Makes the request. If there is no client to move and this terminal can become one, it does.
    pub fn go<M: Method>(&self, request: impl FnOnce(Caller) -> M) -> anyhow::Result<()> {
        let caller = caller::locate(self.client.clone());
        let can_attach =
            caller.from_socket.is_none() && self.client.is_none() && !self.json && io::stdin().is_terminal();
        match Daemon::connect()?.call(&request(caller)) {
            Ok(landed) if self.json => Ok(view::print_json(&landed)?),
            Ok(_) => Ok(()),
            Err(refusal) => Err(match refusal.detail::<Vec<String>>("argv") {
                Some(attach) if can_attach => program::replace_with_argv(&attach),
                _ => refusal.into(),
            }),
        }
    }
}
