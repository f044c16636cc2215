//! Moving the caller's tmux client, or making this terminal one.

use std::io::{self, IsTerminal};

use pictl_protocol::methods::instances::Caller;
use pictl_protocol::rpc::Method;

use crate::daemon::{Daemon, search_path};
use crate::{caller, output};

// The options of every command that moves a tmux client.
#[derive(clap::Args, Default)]
pub struct JumpOptions {
    /// The tmux client to move; in a key binding, pass '#{client_name}'
    ///
    /// By default, the client that was last active in this session.
    #[arg(long, value_name = "NAME")]
    pub client: Option<String>,
    /// Print where it landed as JSON, and never attach
    #[arg(long)]
    json: bool,
}

impl JumpOptions {
    /// Makes the request. If there is no client to move and this terminal can become one, it does.
    pub fn jump<M: Method>(&self, request: impl FnOnce(Caller) -> M) -> anyhow::Result<()> {
        self.jump_for_answer(request).map(drop)
    }

    /// Jumps, and returns where the client landed.
    pub fn jump_for_answer<M: Method>(&self, request: impl FnOnce(Caller) -> M) -> anyhow::Result<M::Output> {
        let caller = caller::locate(self.client.clone());
        let is_outside_tmux = caller.from_socket.is_none() && self.client.is_none();
        let can_attach = is_outside_tmux && !self.json && io::stdin().is_terminal();
        match Daemon::connect()?.call(&request(caller)) {
            Ok(landed) if self.json => Ok(output::print_json(&landed).map(|()| landed)?),
            Ok(landed) => Ok(landed),
            Err(error) => match error.details().argv {
                Some(attach) if can_attach => Err(search_path::replace_with_daemons_command(&attach)),
                _ => Err(error.into()),
            },
        }
    }
}
