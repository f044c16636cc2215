//! Moving a client, and showing it a message.

use std::path::PathBuf;
use std::time::Duration;

use pictl_protocol::ids::TmuxSessionId;
use pictl_protocol::instance::Location;

use crate::format::{Answer, Format};
use crate::{Cause, Error, Server, quote};

const MESSAGE_TIME: Duration = Duration::from_secs(3);

const TERMINAL: Format<2> = Format { tag: "T", fields: ["client_control_mode", "client_tty"] };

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
        self.run(&[&["switch-client", "-c", client, "-t", &to.target()]]).map(drop)
    }

    /// Whether the user's options end the session, or the server, when its last client leaves.
    pub fn ends_when_left(&self, session: &TmuxSessionId) -> Result<bool, Error> {
        let format = "#{destroy-unattached} #{exit-unattached}";
        let options = self.run(&[&["display-message", "-p", "-t", session.as_str(), format]])?;
        Ok(options.split_whitespace().any(|option| !matches!(option, "0" | "off")))
    }

    /// Shows `text` in the status line of every person who is attached. Unless it `may_freeze` their
    /// panes meanwhile, a tmux before 3.6 shows nothing.
    pub fn show_message(&self, text: &str, may_freeze: bool) -> Result<(), Error> {
        let flags = if may_freeze { &MESSAGE_FLAGS } else { &MESSAGE_FLAGS[..1] };
        self.clients()?.iter().try_for_each(|client| self.display(&client.name, text, MESSAGE_TIME, flags))
    }

    /// Shows `text` in one client's status line, for `time` or until a key is pressed. The client may have left.
    pub fn show_message_to(&self, client: &str, text: &str, time: Duration) -> Result<(), Error> {
        self.display(client, text, time, &MESSAGE_FLAGS)
    }

    fn display(&self, client: &str, text: &str, time: Duration, flags: &[(&str, &str)]) -> Result<(), Error> {
        let text = quote::message(text);
        let delay = time.as_millis().to_string();
        for (delay_flag, client_flag) in flags {
            match self.run(&[&["display-message", delay_flag, &delay, client_flag, client, "--", &text]]) {
                Ok(_) => break,
                Err(Error { cause: Cause::Failed(_), .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The terminal device of every person who is attached. A control-mode client's carries a protocol, so it is left out.
    pub fn client_terminals(&self) -> Result<Vec<PathBuf>, Error> {
        let output = self.run(&[&["list-clients", "-F", &TERMINAL.text()]])?;
        let clients = Answer::parse(&output).and_then(|answer| answer.entries(&TERMINAL));
        let clients = clients.ok_or_else(|| self.error(Cause::Unreadable))?;
        let people = clients.into_iter().filter(|[control_mode, tty]| *control_mode != "1" && !tty.is_empty());
        Ok(people.map(|[_, tty]| tty.into()).collect())
    }
}
