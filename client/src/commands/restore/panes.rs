//! Finds a pane for each entry: the one that was recreated for it, else a new one.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use pictl_os::FileId;
use pictl_protocol::ids::PaneId;
use pictl_protocol::restore::{RestoreEntry, TmuxPlace};
use pictl_tmux::environment::{self, Enclosing};
use pictl_tmux::{PaneDetails, Server};

use crate::actions::shell::is_idle_shell;

/// Starting a server runs the user's configuration, plugins and all.
pub const TMUX_TIMEOUT: Duration = Duration::from_secs(20);

/// The window number of a Pi that was not in tmux.
const DEFAULT_WINDOW_INDEX: u32 = 1;

/// The pane in which an entry is to be started.
pub struct RestoreTarget {
    pub server: Server,
    pub pane: PaneDetails,
}

#[derive(Default)]
pub struct Panes {
    /// The panes that have been given to an entry, each with its socket.
    used: HashSet<(String, PaneId)>,
    /// A pane of each window that was made here.
    created: HashMap<OldWindow, PaneId>,
}

/// The window that an entry's Pi was in, or would be put in.
#[derive(Clone, PartialEq, Eq, Hash)]
struct OldWindow {
    socket: String,
    session: String,
    index: u32,
}

impl Panes {
    /// Where the entry would go, in words. Nothing is changed.
    pub fn plan(&self, entry: &RestoreEntry) -> String {
        let window = OldWindow::of(entry);
        let existing = Server::new(&window.socket, TMUX_TIMEOUT).all_panes().unwrap_or_default();
        let which =
            if self.recreated_pane(entry, &window.socket, &existing).is_some() { "its pane" } else { "a new pane" };
        format!("{which} in {}:{}", window.session, window.index)
    }

    pub fn find_or_create(&mut self, entry: &RestoreEntry) -> anyhow::Result<RestoreTarget> {
        let window = OldWindow::of(entry);
        let server = Server::new(&window.socket, TMUX_TIMEOUT);
        // With no server there are no panes, and any other failure shows again below.
        let existing = server.all_panes().unwrap_or_default();
        let pane = match self.recreated_pane(entry, &window.socket, &existing) {
            Some(pane) => pane.clone(),
            None => self.create(&server, entry, &window, &existing)?,
        };
        self.used.insert((window.socket, pane.id.clone()));
        Ok(RestoreTarget { server, pane })
    }

    /// A pane that something such as tmux-resurrect has put in the old one's place, and that nobody is using.
    fn recreated_pane<'a>(
        &self,
        entry: &RestoreEntry,
        socket: &str,
        existing: &'a [PaneDetails],
    ) -> Option<&'a PaneDetails> {
        let callers_pane = Enclosing::from_env().filter(|tmux| tmux.socket == socket).and_then(|tmux| tmux.pane);
        let is_free = |pane: &&PaneDetails| {
            let is_used = self.used.contains(&(socket.into(), pane.id.clone()));
            callers_pane.as_ref() != Some(&pane.id) && !is_used && is_idle_shell(pane)
        };
        existing.iter().filter(|pane| is_in_old_place(pane, entry)).find(is_free)
    }

    fn create(
        &mut self,
        server: &Server,
        entry: &RestoreEntry,
        window: &OldWindow,
        existing: &[PaneDetails],
    ) -> anyhow::Result<PaneDetails> {
        // Pis that shared a window share one again, if it has room.
        if entry.tmux.is_some()
            && let Some(sibling) = self.created.get(window)
            && let Ok(pane) = server.split_window(sibling, &entry.cwd)
        {
            return Ok(pane);
        }
        let mut pane = match existing.iter().find(|pane| pane.session == window.session) {
            Some(other) => server.new_window(&other.session_id, &entry.cwd, None)?,
            None => server.new_session(&window.session, &entry.cwd, None)?,
        };
        if server.renumber_window(&pane, window.index).is_ok() {
            pane.window_index = window.index;
        }
        if let Some(TmuxPlace { window: name, named_by, .. }) = &entry.tmux {
            server.set_window_name(&pane.id, name, *named_by)?;
        }
        self.created.insert(window.clone(), pane.id.clone());
        Ok(pane)
    }
}

impl RestoreTarget {
    /// Such as `work:2.0`.
    pub fn label(&self) -> String {
        format!("{}:{}.{}", self.pane.session, self.pane.window_index, self.pane.index)
    }
}

impl OldWindow {
    /// A Pi that was not in tmux gets a window in a session that is named after its folder.
    fn of(entry: &RestoreEntry) -> Self {
        if let Some(place) = &entry.tmux {
            return Self { socket: place.socket.clone(), session: place.session.clone(), index: place.window_index };
        }
        let folder = Path::new(&entry.cwd).file_name().map_or("pi".into(), |name| name.to_string_lossy());
        let session = folder.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        Self { socket: environment::default_socket(), session, index: DEFAULT_WINDOW_INDEX }
    }
}

/// Whether a pane of the entry's server has the session name, the numbers and the folder that the entry's pane had.
pub fn is_in_old_place(pane: &PaneDetails, entry: &RestoreEntry) -> bool {
    let Some(old) = &entry.tmux else { return false };
    let has_same_numbers =
        pane.session == old.session && pane.window_index == old.window_index && pane.index == old.pane_index;
    has_same_numbers && is_same_folder(Path::new(&pane.cwd), Path::new(&entry.cwd))
}

pub fn is_same_folder(one: &Path, other: &Path) -> bool {
    FileId::at(one).is_some_and(|one| Some(one) == FileId::at(other))
}
