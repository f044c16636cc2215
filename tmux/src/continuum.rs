//! What a server's options say of tmux-continuum, which has tmux-resurrect recreate the panes as a server starts.

use pictl_protocol::time::Timestamp;

use crate::format::{Answer, Format};
use crate::listing::parse_seconds;
use crate::{Cause, Error, Server};

const OPTIONS: Format<3> =
    Format { tag: "O", fields: ["start_time", "@continuum-restore", "@resurrect-restore-script-path"] };

/// A server on which continuum is set to restore.
pub struct Continuum {
    /// When the server started, in whole seconds.
    pub started_at: Timestamp,
    /// The script of tmux-resurrect that it runs. Empty until that plugin has loaded.
    pub restore_script: String,
}

impl Server {
    /// `None` if continuum restores nothing here.
    pub fn continuum(&self) -> Result<Option<Continuum>, Error> {
        let output = self.run(&[&["display-message", "-p", &OPTIONS.text()]])?;
        let parse = || {
            let [start_time, restores, script] = Answer::parse(&output)?.entries(&OPTIONS)?.pop()?;
            let started_at = parse_seconds(start_time)?;
            Some((restores == "on").then(|| Continuum { started_at, restore_script: script.into() }))
        };
        parse().ok_or_else(|| self.error(Cause::Unreadable))
    }
}
