//! Making panes, and typing into them.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId};

use crate::format::{Answer, Format};
use crate::guest::LENDER;
use crate::{Cause, Error, Server, quote};

const DETAILS: Format<9> = Format {
    tag: "D",
    fields: [
        "pane_id",
        "pane_pid",
        "pane_tty",
        "pane_index",
        "pane_current_path",
        "window_index",
        "window_name",
        "session_id",
        "session_name",
    ],
};

/// More about a pane than a listing has. The folder costs the server a look at the pane's process.
#[derive(Clone, Debug)]
pub struct PaneDetails {
    pub id: PaneId,
    /// The process that tmux started in it, which is usually a shell.
    pub pid: Pid,
    pub tty: String,
    /// The pane's number in its window.
    pub index: u32,
    pub cwd: String,
    pub window_index: u32,
    pub window: String,
    pub session_id: TmuxSessionId,
    pub session: String,
}

impl Server {
    /// Every pane, once for each session that has it, and has not only borrowed it for a guest.
    pub fn all_panes(&self) -> Result<Vec<PaneDetails>, Error> {
        let is_at_home = format!("#{{==:#{{{LENDER}}},}}");
        self.parse_details(&self.run(&[&["list-panes", "-f", &is_at_home, "-aF", &DETAILS.text()]])?)
    }

    pub fn pane(&self, id: &PaneId) -> Result<PaneDetails, Error> {
        // tmux answers for the session that was last used, which may be a guest's.
        let format = format!("#{{{LENDER}}}{}", DETAILS.text());
        let output = self.run(&[&["display-message", "-p", "-t", id.as_str(), "-F", &format]])?;
        if !output.starts_with('$') {
            return self.parse_one(&output);
        }
        self.all_panes()?.into_iter().find(|pane| pane.id == *id).ok_or_else(|| self.error(Cause::Unreadable))
    }

    /// Adds a pane with a shell beside `sibling`, and evens out their widths.
    pub fn split_window(&self, sibling: &PaneId, cwd: &str) -> Result<PaneDetails, Error> {
        let split = ["split-window", "-h", "-t", sibling.as_str(), "-dPF", &DETAILS.text(), "-c", &quote::literal(cwd)];
        let pane = self.parse_one(&self.run(&[&split])?)?;
        self.run(&[&["select-layout", "-E", "-t", pane.id.as_str()]])?;
        Ok(pane)
    }

    /// Adds a window with a shell. No client's view changes. The `variables` are set for that shell alone.
    pub fn new_window(
        &self,
        session: &TmuxSessionId,
        cwd: &str,
        variables: &[(String, &str)],
    ) -> Result<PaneDetails, Error> {
        let session = format!("{session}:");
        let options = shell_options(cwd, variables);
        let create: Vec<&str> =
            ["new-window", "-t", &session].into_iter().chain(options.iter().map(String::as_str)).collect();
        self.parse_one(&self.run(&[&create])?)
    }

    /// Like [`new_window`](Self::new_window), but makes a session, and first the server if need be.
    pub fn new_session(&self, name: &str, cwd: &str, variables: &[(String, &str)]) -> Result<PaneDetails, Error> {
        self.make_socket_folder()?;
        let name = quote::literal(name);
        let options = shell_options(cwd, variables);
        let create: Vec<&str> =
            ["new-session", "-s", &name].into_iter().chain(options.iter().map(String::as_str)).collect();
        // This is in the same call, so that it comes before tmux can end the unattached session.
        let keep_alive = ["if", "-F", "#{m/r:^(0|off)$,#{destroy-unattached}}", "", "set destroy-unattached off"];
        let mut commands: Vec<&[&str]> = vec![&create, &keep_alive];
        // The session would hand them to its later panes too.
        let unsets: Vec<_> = variables.iter().map(|(name, _)| ["set-environment", "-u", name.as_str()]).collect();
        commands.extend(unsets.iter().map(<[_; 3]>::as_slice));
        self.parse_one(&self.run_or_start(&commands)?)
    }

    /// The names of the variables that the server hands to each new pane.
    pub fn variable_names(&self) -> Result<Vec<String>, Error> {
        let lines = self.run(&[&["show-environment", "-g"]])?;
        Ok(lines.lines().filter_map(|line| Some(line.split_once('=')?.0.into())).collect())
    }

    /// Closes a pane, which hangs up on whatever runs in it.
    pub fn kill_pane(&self, pane: &PaneId) -> Result<(), Error> {
        self.run(&[&["kill-pane", "-t", pane.as_str()]]).map(drop)
    }

    /// Gives a pane's window another number. Fails if the number is taken, also by that window.
    pub fn renumber_window(&self, pane: &PaneDetails, index: u32) -> Result<(), Error> {
        self.run(&[&["move-window", "-d", "-s", pane.id.as_str(), "-t", &format!("{}:{index}", pane.session_id)]])
            .map(drop)
    }

    /// Replaces what has been typed at a shell's prompt by `line`, and presses Enter.
    pub fn type_line(&self, pane: &PaneId, line: &str) -> Result<(), Error> {
        let pane = pane.as_str();
        // The space gives Ctrl+U something to delete: on an empty line, bash rings the bell.
        let clear = ["send-keys", "-t", pane, "Space", "C-u"];
        // A mistake in tmux.conf is shown in a mode, which would take the keys.
        let leave_modes = ["copy-mode", "-q", "-t", pane];
        let text = ["send-keys", "-t", pane, "-l", line];
        self.run(&[&leave_modes, &clear, &text, &["send-keys", "-t", pane, "Enter"]]).map(drop)
    }

    /// A reboot takes the socket's folder with it, and `tmux -S` does not make one.
    fn make_socket_folder(&self) -> Result<(), Error> {
        let Some(folder) = Path::new(self.socket()).parent() else { return Ok(()) };
        let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        created.map_err(|error| self.error(Cause::Failed(format!("cannot make {}: {error}", folder.display()))))
    }

    fn parse_one(&self, output: &str) -> Result<PaneDetails, Error> {
        self.parse_details(output)?.pop().ok_or_else(|| self.error(Cause::Unreadable))
    }

    pub(crate) fn parse_details(&self, output: &str) -> Result<Vec<PaneDetails>, Error> {
        let pane = |[id, pid, tty, index, cwd, window_index, window, session_id, session]: [&str; 9]| {
            Some(PaneDetails {
                id: id.into(),
                pid: pid.parse().ok()?,
                tty: tty.into(),
                index: index.parse().ok()?,
                cwd: cwd.into(),
                window_index: window_index.parse().ok()?,
                window: window.into(),
                session_id: session_id.into(),
                session: session.into(),
            })
        };
        let parse = || Answer::parse(output)?.entries(&DETAILS)?.into_iter().map(pane).collect::<Option<_>>();
        parse().ok_or_else(|| self.error(Cause::Unreadable))
    }
}

/// The options that make tmux start a shell in the background, and print its pane's details.
fn shell_options(cwd: &str, variables: &[(String, &str)]) -> Vec<String> {
    let mut options = vec!["-dPF".into(), DETAILS.text(), "-c".into(), quote::literal(cwd)];
    options.extend(variables.iter().map(|(name, value)| format!("-e{name}={value}")));
    options
}
