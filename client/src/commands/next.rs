use pictl_protocol::methods::instances::Next;

use crate::daemon::jump::JumpOptions;
use crate::output;
use crate::terminal::status_line;

/// Go to the agent that needs you most; questions come first, then unread errors, then unread results
///
/// Repeated, it visits each of them before it returns to any. It names those that it cannot jump to.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: JumpOptions,
    /// For a key binding: with nowhere to go, say why in the client's status line, and succeed
    #[arg(long, requires = "client")]
    status_line: bool,
}

pub fn run(Args { options, status_line }: Args) -> anyhow::Result<()> {
    let jumped = match options.jump_for_answer(|caller| Next { caller }) {
        Err(error) if status_line => return status_line::show_if_not_found(error, options.client.as_deref()),
        outcome => outcome?,
    };
    match &jumped.note {
        Some(note) if status_line => status_line::show(&jumped.tmux.socket, &jumped.client, note)?,
        Some(note) => output::note(&format!("pictl: {note}")),
        None => {}
    }
    Ok(())
}
