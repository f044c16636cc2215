//! Moving a client, and showing it a message.

use pictl_protocol::ids::TmuxSessionId;
use pictl_protocol::instance::Location;
use pictl_protocol::text::shell_line;

use crate::{Cause, Error, Server, quote};

const MESSAGE_MS: &str = "3000";

/// The flags for the delay and for the client, tried in turn. `-C` keeps the panes drawing under
/// the message, from tmux 3.6. tmux 3.2 refuses `-c`, and picks a client itself.
const MESSAGE_FLAGS: [(&str, &str); 3] = [("-Cd", "-c"), ("-d", "-c"), ("-d", "-t")];

impl Server {
    /// The client that was last active in a session. tmux knows this more exactly than a listing's whole seconds.
    pub fn latest_client(&self, session: &TmuxSessionId) -> Result<String, Error> {
        let name = self.run(&[&["display-message", "-p", "-t", session.as_str(), "#{client_name}"]])?;
        Ok(name.trim_end().into())
    }

    /// Takes a client to a pane of this server.
    pub fn switch_client(&self, client: &str, to: &Location) -> Result<(), Error> {
        self.run(&[&["switch-client", "-c", client, "-t", &to.target()]])?;
        Ok(())
    }

    /// Whether the user's options end the session, or the server, when its last client leaves.
    pub fn ends_when_left(&self, session: &TmuxSessionId) -> Result<bool, Error> {
        let format = "#{destroy-unattached} #{exit-unattached}";
        let options = self.run(&[&["display-message", "-p", "-t", session.as_str(), format]])?;
        Ok(options.split_whitespace().any(|option| !matches!(option, "0" | "off")))
    }

    /// Detaches a client into `argv`, which is how it gets to another server. If that fails, it returns to `session`.
    pub fn detach_into(&self, client: &str, session: &TmuxSessionId, argv: &[String]) -> Result<(), Error> {
        let there = shell_line(argv);
        let back = shell_line(&self.attach_argv(session.as_str()));
        self.run(&[&["detach-client", "-t", client, "-E", &format!("{there} || {back}")]])?;
        Ok(())
    }

    /// Shows `text` in the status line of every person who is attached.
    pub fn show_message(&self, text: &str) -> Result<(), Error> {
        let text = quote::message(text);
        for client in self.clients()? {
            for (delay_flag, client_flag) in MESSAGE_FLAGS {
                match self.run(&[&["display-message", delay_flag, MESSAGE_MS, client_flag, &client.name, "--", &text]])
                {
                    Ok(_) => break,
                    Err(Error { cause: Cause::Failed(_), .. }) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }
}
