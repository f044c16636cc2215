//! What a server says of its sessions, panes and clients.

use std::collections::HashMap;

use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId, TmuxWindowId};
use pictl_protocol::instance::Location;
use pictl_protocol::time::Timestamp;

use crate::format::{Answer, Format};
use crate::names::OUR_WINDOW_NAME;
use crate::{Cause, Error, Server};

const SESSION: Format<4> = Format { tag: "S", fields: ["pid", "start_time", "session_id", "session_name"] };
const PANE: Format<9> = Format {
    tag: "P",
    fields: [
        "pane_id",
        "pane_pid",
        "pane_tty",
        "pane_index",
        "session_id",
        "window_id",
        "window_index",
        "window_name",
        OUR_WINDOW_NAME,
    ],
};
const CLIENT: Format<7> = Format {
    tag: "C",
    fields: ["session_id", "pane_id", "client_activity", "client_flags", "client_name", SIDEBAR, "@pictl_guest"],
};
/// The window's sidebar, and the pane that was active before the present one.
const SIDEBAR: &str = "?@pictl_sidebar,#{@pictl_sidebar} #{P:#{?pane_last,#{pane_id},}},";

/// Tells a server from a later one on its socket, which gives the same ids to other panes.
///
/// The pid alone does not: in a container, and after a reboot, it often comes again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ServerRun {
    pub pid: Pid,
    /// In whole seconds.
    pub started_at: Timestamp,
}

/// One server at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub server_pid: Pid,
    /// In whole seconds.
    pub server_started_at: Timestamp,
    pub session_names: HashMap<TmuxSessionId, String>,
    pub panes: HashMap<PaneId, Pane>,
    /// People only: control-mode clients are left out.
    pub clients: Vec<Client>,
}

/// A pane, and the window that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pane {
    /// The process that tmux started in it.
    pub pid: Pid,
    /// The path of its terminal.
    pub tty: String,
    /// Its number in the window.
    pub index: u32,
    pub window_id: TmuxWindowId,
    pub window: String,
    /// The window has the name that pictl gave it.
    pub has_our_name: bool,
    /// Each session that has the window, oldest first, with the window's number there.
    pub links: Vec<(TmuxSessionId, u32)>,
}

/// A terminal that is attached to the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Client {
    pub name: String,
    pub session: TmuxSessionId,
    /// The active pane of the window that it shows.
    pub pane: PaneId,
    /// The client's last input, in whole seconds.
    pub active_at: Timestamp,
    pub focused: bool,
    /// It is in a session that a jump has made for it.
    pub is_guest: bool,
    /// The sidebar of the window that it shows.
    pub sidebar: Option<PaneId>,
    /// Where the person works: `pane`, or if that is the sidebar, the one that they came from.
    pub work_pane: PaneId,
}

impl Server {
    /// The server's sessions, panes and clients. One that has no session counts as not running.
    pub fn list(&self) -> Result<Listing, Error> {
        let sessions = ["list-sessions", "-F", &SESSION.text()];
        let panes = ["list-panes", "-aF", &PANE.text()];
        let clients = ["list-clients", "-F", &CLIENT.text()];
        match self.run(&[&sessions, &panes, &clients]) {
            Ok(output) => Listing::parse(&output).ok_or_else(|| self.error(Cause::Unreadable)),
            Err(Error { cause: Cause::Failed(_), .. }) if self.is_empty() => Err(self.error(Cause::NotRunning)),
            Err(error) => Err(error),
        }
    }

    /// The people attached. This costs the server the same however many panes it has.
    pub fn clients(&self) -> Result<Vec<Client>, Error> {
        let output = self.run(&[&["list-clients", "-F", &CLIENT.text()]])?;
        let clients = Answer::parse(&output).and_then(|answer| parse_clients(&answer));
        clients.ok_or_else(|| self.error(Cause::Unreadable))
    }
}

impl From<&Location> for ServerRun {
    fn from(at: &Location) -> Self {
        Self { pid: at.server_pid, started_at: at.server_started_at }
    }
}

impl Listing {
    pub fn server_run(&self) -> ServerRun {
        ServerRun { pid: self.server_pid, started_at: self.server_started_at }
    }

    /// Where a pane is: in the `preferred` session if that has it, else in the oldest that does.
    pub fn locate(&self, socket: &str, id: &PaneId, preferred: Option<&TmuxSessionId>) -> Option<Location> {
        let pane = self.panes.get(id)?;
        let in_preferred = pane.links.iter().find(|(session, _)| Some(session) == preferred);
        let (session_id, window_index) = in_preferred.or(pane.links.first())?;
        Some(Location {
            socket: socket.into(),
            server_pid: self.server_pid,
            server_started_at: self.server_started_at,
            session: self.session_names.get(session_id)?.clone(),
            session_id: session_id.clone(),
            window: pane.window.clone(),
            window_id: pane.window_id.clone(),
            window_index: *window_index,
            pane: id.clone(),
            pane_index: Some(pane.index),
            stale: false,
        })
    }

    /// Whether every pane is in the same place in both. Clients come and go all the time, and do not count.
    pub fn has_same_layout(&self, other: &Self) -> bool {
        self.server_run() == other.server_run()
            && self.panes == other.panes
            && self.session_names == other.session_names
    }

    /// `None` for anything but a whole answer.
    pub(crate) fn parse(output: &str) -> Option<Self> {
        let answer = Answer::parse(output)?;
        let sessions = answer.entries(&SESSION)?;
        let [server_pid, start_time, ..] = sessions.first()?;
        Some(Self {
            server_pid: server_pid.parse().ok().filter(|&pid| pid != 0)?,
            server_started_at: parse_seconds(start_time)?,
            session_names: sessions.iter().map(|&[_, _, id, name]| (id.into(), name.into())).collect(),
            panes: parse_panes(&answer)?,
            clients: parse_clients(&answer)?,
        })
    }
}

/// A pane is listed once for each session that has its window.
fn parse_panes(answer: &Answer) -> Option<HashMap<PaneId, Pane>> {
    let mut panes = HashMap::new();
    for [id, pid, tty, index, session, window_id, window_index, window, our_name] in answer.entries(&PANE)? {
        let links = Vec::with_capacity(1);
        let pane = Pane {
            pid: pid.parse().ok()?,
            tty: tty.into(),
            index: index.parse().ok()?,
            window_id: window_id.into(),
            window: window.into(),
            has_our_name: !our_name.is_empty() && window == our_name,
            links,
        };
        let pane = panes.entry(PaneId::from(id)).or_insert(pane);
        pane.links.push((session.into(), window_index.parse().ok()?));
        // Ids count up, so `$9` is older than `$10`.
        pane.links.sort_by_key(|(session, _)| (session.as_str().len(), session.clone()));
    }
    Some(panes)
}

fn parse_clients(answer: &Answer) -> Option<Vec<Client>> {
    let mut clients = Vec::new();
    for [session, pane, activity, flags, name, sidebar, guest_of] in answer.entries(&CLIENT)? {
        let has_flag = |flag| flags.split(',').any(|set| set == flag);
        if has_flag("control-mode") {
            continue;
        }
        let mut beside = sidebar.split_whitespace();
        let (sidebar, last_pane) = (beside.next(), beside.next());
        clients.push(Client {
            name: name.into(),
            session: session.into(),
            pane: pane.into(),
            active_at: parse_seconds(activity)?,
            focused: has_flag("focused"),
            is_guest: !guest_of.is_empty(),
            sidebar: sidebar.map(Into::into),
            work_pane: last_pane.filter(|_| sidebar == Some(pane)).unwrap_or(pane).into(),
        });
    }
    Some(clients)
}

pub(crate) fn parse_seconds(since_epoch: &str) -> Option<Timestamp> {
    Some(Timestamp(since_epoch.parse::<u64>().ok()?.saturating_mul(1000)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(entries: &[String]) -> String {
        entries.iter().map(|entry| format!("{entry}\n")).collect()
    }

    fn sample() -> String {
        output(&[
            SESSION.entry(["7", "5", "$0", "w"]),
            PANE.entry(["%1", "8", "/dev/p", "0", "$0", "@1", "3", "a", ""]),
            CLIENT.entry(["$0", "%1", "5", "attached,control-mode", "c", "", ""]),
            CLIENT.entry(["$0", "%1", "5", "attached,focused", "/dev/a", "", ""]),
        ])
    }

    #[test]
    fn a_linked_window_is_one_pane_in_the_oldest_or_the_preferred_session() {
        let listing = Listing::parse(&output(&[
            SESSION.entry(["7", "5", "$10", "view"]),
            SESSION.entry(["7", "5", "$9", "work"]),
            PANE.entry(["%1", "8", "/dev/p", "0", "$10", "@1", "3", "a\tb\nP\t", ""]),
            PANE.entry(["%1", "8", "/dev/p", "0", "$9", "@1", "0", "x", ""]),
        ]));
        let label = |preferred| listing.as_ref().unwrap().locate("s", &"%1".into(), preferred).unwrap().label();
        assert_eq!(label(None), "work:0 a\tb\nP\t");
        assert_eq!(label(Some(&"$10".into())), "view:3 a\tb\nP\t");
    }

    #[test]
    fn control_clients_are_not_people() {
        let clients = Listing::parse(&sample()).unwrap().clients;
        assert!(matches!(&clients[..], [person] if person.name == "/dev/a" && person.focused));
    }

    #[test]
    fn what_cannot_be_read_is_not_an_empty_server() {
        let short_pane = Format { tag: PANE.tag, fields: ["pane_id"] }.entry(["%1"]);
        let too_few_fields = output(&[SESSION.entry(["7", "5", "$0", "w"]), short_pane]);
        for output in [String::new(), "hello\n".into(), too_few_fields, sample().trim_end().into()] {
            assert_eq!(Listing::parse(&output), None, "{output:?}");
        }
    }

    proptest::proptest! {
        #![proptest_config(pictl_fuzz::seeded())]

        #[test]
        fn damage_after_a_whole_answer_never_moves_its_pane(damaged in pictl_fuzz::damaged(sample())) {
            let whole = output(&[SESSION.entry(["9", "5", "$55", "kept"]), PANE.entry(["%55", "8", "/dev/p", "0", "$55", "@55", "2", "a", ""])]);
            if let Some(listing) = Listing::parse(&(whole + &String::from_utf8_lossy(&damaged))) {
                let at = listing.locate("s", &"%55".into(), None).unwrap();
                proptest::prop_assert_eq!((at.server_pid, at.target(), at.window_index), (9, "$55:@55.%55".into(), 2));
            }
        }
    }
}
