//! The pane that shows another machine's tmux, over ssh. A session has one for each host.

use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId};

use crate::format::{Answer, Format};
use crate::{Cause, Error, Server};

/// The pane option that names the machine.
const HOST_OPTION: &str = "@pictl_host";
const HOST: Format<2> = Format { tag: "H", fields: ["pane_id", HOST_OPTION] };
const PROCESS: Format<2> = Format { tag: "P", fields: ["pane_id", "pane_pid"] };
const STATE: Format<5> =
    Format { tag: "S", fields: ["pane_id", "pane_pid", "pane_dead", "alternate_on", "keypad_flag"] };

/// How tmux's own last line in a dead pane begins, unless the user has reworded it.
const DEAD_PANE_NOTE: &str = "Pane is dead";

/// One run of ssh in a host's pane.
#[derive(Clone, Debug)]
pub struct HostPane {
    pub id: PaneId,
    ssh_pid: Pid,
}

/// How far that run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostPaneState {
    Connecting,
    /// The other machine's tmux is drawing in it.
    Attached,
    /// ssh has failed, and the pane still shows its words.
    Failed,
    /// The pane has been closed, or runs something else by now.
    Gone,
}

impl Server {
    /// Runs `argv` in the session's pane for `host`. What that pane ran before is ended.
    pub fn run_in_host_pane(&self, session: &TmuxSessionId, host: &str, argv: &[String]) -> Result<HostPane, Error> {
        let id = self.find_or_make_host_pane(session, host)?;
        let pane = id.as_str();
        let argv = argv.iter().map(String::as_str);
        let respawn: Vec<_> = ["respawn-pane", "-k", "-t", pane].into_iter().chain(argv).collect();
        let output = self.run(&[
            &["set", "-p", "-t", pane, "--", HOST_OPTION, host],
            &["set", "-p", "-t", pane, "remain-on-exit", "failed"],
            &respawn,
            &["clear-history", "-t", pane],
            &["display-message", "-p", "-t", pane, "-F", &PROCESS.text()],
        ])?;
        let parse = || Answer::parse(&output)?.entries(&PROCESS)?.pop().and_then(|[_, pid]| pid.parse().ok());
        let ssh_pid = parse().ok_or_else(|| self.error(Cause::Unreadable))?;
        Ok(HostPane { id, ssh_pid })
    }

    pub fn host_pane_state(&self, pane: &HostPane) -> Result<HostPaneState, Error> {
        let output = self.run(&[&["list-panes", "-aF", &STATE.text()]])?;
        let panes = Answer::parse(&output).and_then(|answer| answer.entries(&STATE));
        let panes = panes.ok_or_else(|| self.error(Cause::Unreadable))?;
        let ssh_pid = pane.ssh_pid.to_string();
        Ok(match panes.into_iter().find(|[id, ..]| *id == pane.id.as_str()) {
            Some([_, _, "1", ..]) => HostPaneState::Failed,
            None => HostPaneState::Gone,
            Some([_, pid, ..]) if pid != ssh_pid => HostPaneState::Gone,
            // tmux sets both modes on a terminal as it attaches it, unless the user has turned one off.
            Some([.., "1", _] | [.., "1"]) => HostPaneState::Attached,
            Some(_) => HostPaneState::Connecting,
        })
    }

    /// What ssh and the other machine have printed in the pane.
    pub fn host_pane_text(&self, pane: &HostPane) -> Result<String, Error> {
        let text = self.capture_with_history(&pane.id)?;
        Ok(text.lines().filter(|line| !line.starts_with(DEAD_PANE_NOTE)).collect::<Vec<_>>().join("\n"))
    }

    fn find_or_make_host_pane(&self, session: &TmuxSessionId, host: &str) -> Result<PaneId, Error> {
        let session = format!("{session}:");
        let output = self.run(&[&["list-panes", "-s", "-t", &session, "-F", &HOST.text()]])?;
        let panes = Answer::parse(&output).and_then(|answer| answer.entries(&HOST)).unwrap_or_default();
        if let Some(&[pane, _]) = panes.iter().find(|[_, shown]| *shown == host) {
            return Ok(pane.into());
        }
        // `cat` holds the pane until its options are set. An ssh that fails at once would close it before that.
        let created = self.run(&[&["new-window", "-dPF", "#{pane_id}", "-t", &session, "cat", "-"]])?;
        Ok(created.trim().into())
    }
}
