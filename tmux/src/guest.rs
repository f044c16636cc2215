//! Showing a pane to a second terminal, without moving or shrinking the one that is in its session.
//!
//! The guest gets a session of its own, into which only that window is linked. A session group would have every
//! window follow the guest's size, and the first session would stay marked as grouped.

use pictl_protocol::instance::Location;

use crate::names::free_session_name;
use crate::{Error, Listing, Server};

/// In a guest's session, the id of the session that the window is borrowed from. Otherwise it is empty.
pub(crate) const LENDER: &str = "?window_linked,#{@pictl_guest},";

/// With these, a window has the guest's size only while no larger terminal shows it.
const SIZE_OPTIONS: [(&str, &str); 2] = [("window-size", "largest"), ("aggressive-resize", "on")];

/// tmux can crash when a client leaves a session that has `destroy-unattached`, so these end a guest's.
const LEAVING_HOOKS: [&str; 2] = ["client-detached[72]", "client-session-changed[72]"];

/// A way into a guest's session that has not been taken yet.
pub struct GuestVisit {
    session: String,
    /// These follow the command that makes the session.
    commands: Vec<Vec<String>>,
}

impl Listing {
    /// Whether taking `client`, or else a new one, to the pane's own session would disturb another.
    pub fn would_disturb(&self, client: Option<&str>, to: &Location) -> bool {
        let Some(pane) = self.panes.get(&to.pane) else { return false };
        let mut near =
            self.clients.iter().filter(|near| pane.links.iter().any(|(session, _)| *session == near.session));
        // A guest shares no session, and its window follows the larger terminal.
        near.clone().any(|near| !near.is_guest) && !near.any(|near| Some(near.name.as_str()) == client)
    }
}

impl Server {
    /// This changes nothing yet.
    pub fn plan_guest_visit(&self, listing: &Listing, to: &Location) -> Result<GuestVisit, Error> {
        let session =
            free_session_name("guest", &listing.session_names.values().map(String::as_str).collect::<Vec<_>>());
        let (target, window) = (format!("={session}:"), to.window_id.as_str());
        let mut commands = Vec::new();
        let mut add = |command: &[&str]| commands.push(command.iter().map(|&word| word.to_owned()).collect());

        // Shrinking a window and growing it again would leave its panes uneven.
        let is_split = listing.panes.values().filter(|pane| pane.window_id == to.window_id).count() > 1;
        let own_options = self.run(&[&["show", "-w", "-t", window]])?;
        let is_own = |option: &str| own_options.lines().any(|line| line.split(' ').next() == Some(option));
        let mut undo = String::new();
        for (option, value) in SIZE_OPTIONS.into_iter().take(if is_split { 1 } else { 2 }) {
            if !is_own(option) {
                add(&["set", "-w", "-t", window, option, value]);
                undo += &format!("set -wu -t {window} {option} ; ");
            }
        }
        add(&["set", "-wa", "-t", window, "@pictl_undo_guest", &undo]);

        add(&["set", "-t", &target, "@pictl_guest", to.session_id.as_str()]);
        add(&["set", "-t", &target, "destroy-unattached", "off"]);
        // Otherwise the end of the window could put the guest in the other terminal's session.
        add(&["set", "-t", &target, "detach-on-destroy", "on"]);
        add(&["link-window", "-k", "-s", &format!("{}:{window}", to.session_id), "-t", &format!("{target}^")]);
        add(&["select-pane", "-t", to.pane.as_str()]);
        for hook in LEAVING_HOOKS {
            add(&["set-hook", "-g", hook, &format!("run-shell -C \"{}\"", clearing_up())]);
        }
        Ok(GuestVisit { session, commands })
    }

    /// Takes a client of this server there.
    pub fn switch_to_guest_visit(&self, client: &str, visit: &GuestVisit) -> Result<(), Error> {
        let target = format!("={}:", visit.session);
        let mut commands = visit.commands(&["-d"]);
        commands.push(vec!["switch-client", "-c", client, "-t", &target]);
        let switched = self.run(&commands.iter().map(Vec::as_slice).collect::<Vec<_>>());
        if switched.is_err() {
            // The client may have left since, and no hook would then end its session.
            let _ = self.run(&[&["run-shell", "-C", &clearing_up()]]);
        }
        switched.map(drop)
    }
}

impl GuestVisit {
    /// tmux's arguments that take a new client there.
    pub(crate) fn arguments(&self) -> Vec<&str> {
        self.commands(&[]).join(&";")
    }

    fn commands<'a>(&'a self, flags: &[&'a str]) -> Vec<Vec<&'a str>> {
        // A session needs a window to begin with, which the link replaces.
        let create = [&["new-session", "-s", &self.session], flags, &["cat", "-"]].concat();
        [create]
            .into_iter()
            .chain(self.commands.iter().map(|words| words.iter().map(String::as_str).collect()))
            .collect()
    }
}

/// A format that gives the commands to clear up after each guest that has left. tmux does it with no program of ours.
///
/// Only the borrowed window is taken out. If the guest has opened others, their session stays as an ordinary one.
fn clearing_up() -> String {
    let give_back = "#{@pictl_undo_guest} set -wqu -t #{window_id} @pictl_undo_guest ; \
                     unlink-window -t '#{session_id}:#{window_id}' ; ";
    let end = format!("set -u -t '#{{session_id}}' @pictl_guest ; #{{W:#{{?window_linked,{give_back},}}}}");
    let unhook = LEAVING_HOOKS.map(|hook| format!("set-hook -gu {hook}")).join(" ; ");
    let present = "#{S:#{?#{&&:#{@pictl_guest},#{session_attached}},1,}}";
    format!("#{{S:#{{?#{{&&:#{{@pictl_guest}},#{{==:#{{session_attached}},0}}}},{end},}}}} #{{?{present},,{unhook}}}")
}
