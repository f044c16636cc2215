//! What a server says of its sessions, panes and clients.
//!
//! A window's name may hold tabs and line breaks. So each entry starts with a random mark and has
//! its one free text last; that costs the server less than a substitution for each pane.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId, WindowId};
use pictl_protocol::instance::Location;
use pictl_protocol::time::Timestamp;

static MARK: LazyLock<String> = LazyLock::new(|| format!("{:016x}", RandomState::new().hash_one(0)));

pub static QUERY: LazyLock<[[String; 3]; 3]> = LazyLock::new(|| {
    let query = |command: &str, flags: &str, fields: &str| [command.into(), flags.into(), format!("{}{fields}", *MARK)];
    [
        query("list-sessions", "-F", "S\t#{pid}\t#{session_id}\t#{session_name}"),
        query(
            "list-panes",
            "-aF",
            "P\t#{pane_id}\t#{pane_pid}\t#{session_id}\t#{window_id}\t#{window_index}\t#{window_name}",
        ),
        query(
            "list-clients",
            "-F",
            "C\t#{session_id}\t#{pane_id}\t#{client_activity}\t#{client_flags}\t#{client_name}",
        ),
    ]
});

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub server_pid: Pid,
    pub session_names: HashMap<TmuxSessionId, String>,
    pub panes: HashMap<PaneId, Pane>,
    /// People only: control-mode clients are left out.
    pub clients: Vec<Client>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pane {
    /// The process that tmux started in it.
    pub pid: Pid,
    pub window_id: WindowId,
    pub window: String,
    /// Each session that has the window, oldest first, with the window's number there.
    pub links: Vec<(TmuxSessionId, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Client {
    pub name: String,
    pub session: TmuxSessionId,
    /// The active pane of the window that it shows.
    pub pane: PaneId,
    /// Its last input, in whole seconds.
    pub active_at: Timestamp,
    pub focused: bool,
}

impl Listing {
    /// `None` for anything but a whole answer to [`QUERY`].
    pub fn parse(answer: &str) -> Option<Self> {
        let mut listing = Self::of_entries(answer)?;
        for pane in listing.panes.values_mut() {
            pane.links.sort_by_key(|(session, _)| (session.as_str().len(), session.clone()));
        }
        (listing.server_pid != 0).then_some(listing)
    }

    /// Reads the answer to the last command of [`QUERY`] alone.
    pub fn parse_clients(answer: &str) -> Option<Vec<Client>> {
        Self::of_entries(answer).map(|listing| listing.clients)
    }

    /// Where a pane is: in the `preferred` session if that has it, else in the oldest that does.
    pub fn locate(&self, socket: &str, id: &PaneId, preferred: Option<&TmuxSessionId>) -> Option<Location> {
        let pane = self.panes.get(id)?;
        let (session_id, window_index) =
            pane.links.iter().find(|(session, _)| Some(session) == preferred).or(pane.links.first())?;
        Some(Location {
            socket: socket.into(),
            server_pid: self.server_pid,
            session: self.session_names.get(session_id)?.clone(),
            session_id: session_id.clone(),
            window: pane.window.clone(),
            window_id: pane.window_id.clone(),
            window_index: *window_index,
            pane: id.clone(),
            stale: false,
        })
    }

    fn of_entries(answer: &str) -> Option<Self> {
        let mut listing = Self::default();
        let mut entries = answer.split(MARK.as_str());
        entries.next().filter(|before_any| before_any.is_empty())?;
        entries.try_for_each(|entry| listing.add(entry.strip_suffix('\n')?))?;
        Some(listing)
    }

    fn add(&mut self, entry: &str) -> Option<()> {
        match entry.split_once('\t')? {
            ("S", rest) => {
                let [server_pid, id, name] = fields(rest)?;
                self.server_pid = server_pid.parse().ok()?;
                self.session_names.insert(id.into(), name.into());
            }
            ("P", rest) => {
                let [id, pid, session, window_id, index, window] = fields(rest)?;
                let pane =
                    Pane { pid: pid.parse().ok()?, window_id: window_id.into(), window: window.into(), links: vec![] };
                let links = &mut self.panes.entry(id.into()).or_insert(pane).links;
                links.reserve_exact(1);
                links.push((session.into(), index.parse().ok()?));
            }
            ("C", rest) => {
                let [session, pane, activity, flags, name] = fields(rest)?;
                let has = |flag| flags.split(',').any(|set| set == flag);
                if !has("control-mode") {
                    self.clients.push(Client {
                        name: name.into(),
                        session: session.into(),
                        pane: pane.into(),
                        active_at: Timestamp(activity.parse::<u64>().ok()?.saturating_mul(1000)),
                        focused: has("focused"),
                    });
                }
            }
            _ => return None,
        }
        Some(())
    }
}

fn fields<const N: usize>(entry: &str) -> Option<[&str; N]> {
    entry.splitn(N, '\t').collect::<Vec<_>>().try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(entries: &[&str]) -> String {
        entries.iter().map(|entry| format!("{}{entry}\n", *MARK)).collect()
    }

    #[test]
    fn a_linked_window_is_one_pane_in_the_oldest_or_the_preferred_session() {
        let entries =
            ["S\t7\t$10\tview", "S\t7\t$9\twork", "P\t%1\t8\t$10\t@1\t3\ta\tb\nP\t", "P\t%1\t8\t$9\t@1\t0\tx"];
        let listing = Listing::parse(&answer(&entries)).unwrap();
        let label = |preferred| listing.locate("s", &"%1".into(), preferred).unwrap().label();
        assert_eq!(label(None), "work:0 a\tb\nP\t");
        assert_eq!(label(Some(&"$10".into())), "view:3 a\tb\nP\t");
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_answer_is_refused_or_usable(
            bytes in crate::fuzz::damaged(answer(&["S\t7\t$0\tw", "P\t%1\t8\t$0\t@1\t3\ta", "C\t$0\t%1\t5\tfocused\tc"]))
        ) {
            if let Some(listing) = Listing::parse(&String::from_utf8_lossy(&bytes)) {
                let mut places = listing.panes.keys().filter_map(|pane| listing.locate("s", pane, None));
                proptest::prop_assert!(places.all(|at| at.server_pid != 0 && listing.panes.contains_key(&at.pane)));
            }
        }
    }

    #[test]
    fn control_clients_are_not_people() {
        let entries =
            ["S\t7\t$0\tw", "C\t$0\t%1\t5\tattached,control-mode\tc", "C\t$0\t%1\t5\tattached,focused\t/dev/a"];
        let clients = Listing::parse(&answer(&entries)).unwrap().clients;
        assert!(matches!(&clients[..], [person] if person.name == "/dev/a" && person.focused));
    }

    #[test]
    fn what_cannot_be_read_is_not_an_empty_server() {
        for output in [String::new(), "hello\n".into(), answer(&["S\t7\t$0\tw", "P\t%1"]), answer(&["S_7_$0_w"])] {
            assert_eq!(Listing::parse(&output), None, "{output:?}");
        }
    }
}
