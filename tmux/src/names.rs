//! Naming windows and sessions, without replacing a name that a person chose.
//!
//! A name that pictl gives is also stored in an option. Any other name is then known to be a person's.

use pictl_protocol::ids::{PaneId, TmuxWindowId};
use pictl_protocol::instance::Location;
use pictl_protocol::restore::NamedBy;
use pictl_protocol::task::numbered;
use pictl_protocol::text::sanitize;

use crate::format::{Answer, Format};
use crate::server::lock;
use crate::{Cause, Error, Server, quote};

pub(crate) const OUR_WINDOW_NAME: &str = "@pictl_window_name";
const OUR_SESSION_NAME: &str = "@pictl_session_name";

const WINDOW: Format<2> = Format { tag: "W", fields: ["window_name", OUR_WINDOW_NAME] };
const SESSION: Format<3> = Format { tag: "S", fields: ["session_id", "session_name", OUR_SESSION_NAME] };

impl Server {
    /// Names a pane's window, unless a person has named it.
    pub fn suggest_window_name(&self, pane: &PaneId, name: &str) -> Result<(), Error> {
        let _naming = lock(&self.naming_lock);
        // tmux would draw `#[` as a style.
        let name = sanitize(name).replace("#[", "_[");
        match self.window_named_by(pane)? {
            NamedBy::User => Ok(()),
            NamedBy::Tmux | NamedBy::Pictl => self.rename_window(pane, &name, NamedBy::Pictl),
        }
    }

    /// Names a pane's window as `named_by` would have. tmux's own names come back by themselves.
    pub fn set_window_name(&self, pane: &PaneId, name: &str, named_by: NamedBy) -> Result<(), Error> {
        let _naming = lock(&self.naming_lock);
        self.rename_window(pane, name, named_by)
    }

    /// Lets tmux name a window again, if it has the name that pictl gave it.
    pub fn release_window_name(&self, window: &TmuxWindowId) -> Result<(), Error> {
        let has_our_name = format!("#{{&&:#{{{OUR_WINDOW_NAME}}},#{{==:#{{window_name}},#{{{OUR_WINDOW_NAME}}}}}}}");
        let release = [
            // Where `automatic-rename` is off for all windows, our name would otherwise stay.
            format!("rename-window -t {window} -- '#{{E:automatic-rename-format}}'"),
            format!("set -wu -t {window} automatic-rename"),
            format!("set -wu -t {window} {OUR_WINDOW_NAME}"),
        ];
        self.run(&[&["if", "-F", "-t", window.as_str(), &has_our_name, &release.join(" ; ")]]).map(drop)
    }

    /// Names a pane's session, unless a person has named it or it has an older window.
    pub fn suggest_session_name(&self, at: &Location, name: &str) -> Result<(), Error> {
        let session = at.session_id.as_str();
        let windows = self.run(&[&["list-windows", "-t", session, "-F", "#{window_id}"]])?;
        // Ids count up, so `@9` is older than `@10`.
        if windows.lines().min_by_key(|id| (id.len(), *id)) != Some(at.window_id.as_str()) {
            return Ok(());
        }
        let output = self.run(&[&["list-sessions", "-F", &SESSION.text()]])?;
        let sessions = Answer::parse(&output).and_then(|answer| answer.entries(&SESSION));
        let sessions = sessions.ok_or_else(|| self.error(Cause::Unreadable))?;
        let Some(&[_, present, ours]) = sessions.iter().find(|[id, ..]| *id == session) else { return Ok(()) };
        let is_numbered_by_tmux = present.bytes().all(|byte| byte.is_ascii_digit());
        if !is_numbered_by_tmux && present != ours {
            return Ok(());
        }
        let taken: Vec<&str> = sessions.iter().filter(|[id, ..]| *id != session).map(|&[_, name, _]| name).collect();
        let name = free_session_name(name, &taken);
        let rename = ["rename-session", "-t", session, "--", &quote::literal(&name)];
        self.run(&[&rename, &["set", "-t", session, "--", OUR_SESSION_NAME, &name]]).map(drop)
    }

    fn rename_window(&self, pane: &PaneId, name: &str, named_by: NamedBy) -> Result<(), Error> {
        let rename = ["rename-window", "-t", pane.as_str(), "--", &quote::literal(name)];
        // The name is copied from the window, because tmux stores some characters escaped.
        let mark_as_ours = ["set", "-wF", "-t", pane.as_str(), OUR_WINDOW_NAME, "#{window_name}"];
        let unmark = ["set", "-wqu", "-t", pane.as_str(), OUR_WINDOW_NAME];
        match named_by {
            NamedBy::Tmux => return Ok(()),
            NamedBy::User => self.run(&[&rename, &unmark])?,
            NamedBy::Pictl => self.run(&[&rename, &mark_as_ours])?,
        };
        Ok(())
    }

    /// Who gave a pane's window its name.
    pub fn window_named_by(&self, pane: &PaneId) -> Result<NamedBy, Error> {
        // A rename sets the window's own option. A format would also show a global "off".
        let automatic = ["show", "-wqv", "-t", pane.as_str(), "automatic-rename"];
        if self.run(&[&automatic])?.trim() != "off" {
            return Ok(NamedBy::Tmux);
        }
        let output = self.run(&[&["display-message", "-p", "-t", pane.as_str(), &WINDOW.text()]])?;
        match Answer::parse(&output).and_then(|answer| answer.entries(&WINDOW)).as_deref() {
            Some([[present, ours]]) if present == ours => Ok(NamedBy::Pictl),
            Some([_]) => Ok(NamedBy::User),
            _ => Err(self.error(Cause::Unreadable)),
        }
    }
}

/// `wanted` as tmux would store it unchanged, with a number after it if that is taken.
pub(crate) fn free_session_name(wanted: &str, taken: &[&str]) -> String {
    // tmux would replace the first two characters, escape the next two, and draw `#[` as a style.
    let plain = sanitize(wanted).replace(['.', ':', '\\', '$'], "_").replace("#[", "_[");
    numbered(&plain).find(|name| !taken.contains(&name.as_str())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_name_is_one_that_tmux_keeps_and_nobody_has() {
        assert_eq!(free_session_name("a.b:c\\$#[d]#e", &[]), "a_b_c___[d]#e");
        assert_eq!(free_session_name("my.app", &["my_app", "my_app-2"]), "my_app-3");
    }
}
