//! Finds a pane for each entry: the one that was recreated for it, else a new one.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use pictl_os::process;
use pictl_protocol::ids::PaneId;
use pictl_protocol::methods::restore::Restorable;
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::time::Timestamp;
use pictl_tmux::environment::{self, Enclosing};
use pictl_tmux::{PaneDetails, Server};

use super::{continuum, matching};
use crate::clock::{Stopwatch, TMUX_START_TIMEOUT};
use crate::launch::variables::Variables;
use crate::launch::{self, is_at_prompt};

/// The window number of an agent that was not in tmux.
const DEFAULT_WINDOW_INDEX: u32 = 1;
/// A busy shell that is younger than this may only be running its start-up files.
const SHELL_START_TIME: Duration = Duration::from_secs(15);

/// The pane in which an entry is to be started.
pub struct RestoreTarget {
    pub server: Server,
    pub pane: PaneDetails,
    /// The pane is no pane of the user's: it was made now, or is the one that the agent had.
    pub is_own: bool,
}

#[derive(Default)]
pub struct Panes<'a> {
    wanted: &'a [Restorable],
    /// The sockets whose panes have been matched with the entries.
    matched: HashSet<String>,
    /// The pane that stands for an entry's old one, by the entry's key.
    recreated: HashMap<String, PaneDetails>,
    /// A pane of each window that was made here.
    created: HashMap<OldWindow, PaneId>,
    /// When continuum last finished a layout. The shell hooks wait for that too, however old their shells are.
    layout_done_at: Option<Timestamp>,
}

/// The window that an entry's agent was in, or would be put in.
#[derive(Clone, PartialEq, Eq, Hash)]
struct OldWindow {
    socket: String,
    session: String,
    index: u32,
}

impl<'a> Panes<'a> {
    pub fn new(wanted: &'a [Restorable]) -> Self {
        Self { wanted, ..Self::default() }
    }

    /// Where the entry would go, in words. Nothing is changed.
    pub fn plan(&mut self, found: &Restorable) -> String {
        let window = OldWindow::of(&found.entry);
        let server = Server::new(&window.socket, TMUX_START_TIMEOUT);
        if self.matched.insert(window.socket.clone()) {
            self.match_panes(&server, None);
        }
        match self.recreated.get(&found.key).filter(|pane| is_at_prompt(&server, pane)) {
            Some(pane) => format!("its pane in {}:{}", pane.session, pane.window_index),
            None => format!("a new pane in {}:{}", window.session, window.index),
        }
    }

    /// `None` if `is_taken` comes true first, as it does when a shell hook starts the entry.
    pub fn find_or_create(
        &mut self,
        found: &Restorable,
        mut is_taken: impl FnMut() -> anyhow::Result<bool>,
    ) -> anyhow::Result<Option<RestoreTarget>> {
        let window = OldWindow::of(&found.entry);
        let server = Server::new(&window.socket, TMUX_START_TIMEOUT);
        let mut own_pane = None;
        if !self.matched.contains(&window.socket) {
            own_pane = self.start_server(&server, &found.entry, &window)?;
            self.matched.insert(window.socket.clone());
            self.match_panes(&server, own_pane.as_ref());
        }
        let recreated = match self.recreated.remove(&found.key) {
            Some(pane) if self.becomes_idle(&server, &pane, &mut is_taken)? => Some(pane),
            _ => None,
        };
        if is_taken()? {
            return Ok(None);
        }
        let is_own = recreated.as_ref().is_none_or(|pane| is_old_pane(pane, &found.entry));
        let pane = match (recreated, own_pane) {
            (Some(pane), _) => reuse(&server, pane, &found.entry)?,
            (None, Some(own)) => self.adopt(&server, own, &found.entry, &window)?,
            (None, None) => self.create(&server, &found.entry, &window)?,
        };
        Ok(Some(RestoreTarget { server, pane, is_own }))
    }

    /// Starts the server if need be, and lets its plugins finish. Returns the pane that was made, if they have left it.
    fn start_server(
        &mut self,
        server: &Server,
        entry: &RestoreEntry,
        window: &OldWindow,
    ) -> anyhow::Result<Option<PaneDetails>> {
        launch::check_may_open_pane(server)?;
        let first = server.probe().is_err().then(|| create_window(server, entry, window)).transpose()?;
        self.layout_done_at = continuum::wait_until_done(server).or(self.layout_done_at);
        let Some(first) = first else { return Ok(None) };
        Ok(server.all_panes().unwrap_or_default().into_iter().find(|pane| pane.id == first.id))
    }

    /// Waits for a shell that is still starting, until the entry is taken.
    ///
    /// A pane that was once seen idle is used. If it is busy a moment later, its shell hook is starting the entry.
    fn becomes_idle(
        &self,
        server: &Server,
        pane: &PaneDetails,
        mut is_taken: impl FnMut() -> anyhow::Result<bool>,
    ) -> anyhow::Result<bool> {
        let waiting = Stopwatch::start();
        while !is_at_prompt(server, pane) {
            if !self.is_starting(pane) || is_taken()? {
                return Ok(false);
            }
            waiting.pause();
        }
        Ok(true)
    }

    fn is_starting(&self, pane: &PaneDetails) -> bool {
        let is_recent = |time| Timestamp::now().since(time) < SHELL_START_TIME;
        let Some(shell) = process::find(pane.pid) else { return false };
        is_recent(shell.started_at()) || self.layout_done_at.is_some_and(is_recent)
    }

    /// `own_pane` was made here, and so stands for no old one.
    fn match_panes(&mut self, server: &Server, own_pane: Option<&PaneDetails>) {
        let socket = server.socket();
        let callers_pane = Enclosing::from_env().filter(|tmux| tmux.socket == socket).and_then(|tmux| tmux.pane);
        // With no server there are no panes, and any other failure shows again when one is made.
        let mut panes = server.all_panes().unwrap_or_default();
        panes.retain(|pane| callers_pane.as_ref() != Some(&pane.id) && own_pane.is_none_or(|own| own.id != pane.id));
        let is_on_server = |found: &&Restorable| found.entry.tmux.as_ref().is_some_and(|old| old.socket == socket);
        let entries: Vec<_> = self.wanted.iter().filter(is_on_server).collect();
        self.recreated.extend(matching::assign(&entries, &panes).into_iter().map(|(key, pane)| (key, pane.clone())));
    }

    fn create(&mut self, server: &Server, entry: &RestoreEntry, window: &OldWindow) -> anyhow::Result<PaneDetails> {
        // Agents that shared a window share one again, if it has room.
        if entry.tmux.is_some()
            && let Some(sibling) = self.created.get(window)
            && let Ok(pane) = server.split_window(sibling, &entry.cwd)
        {
            return Ok(pane);
        }
        let pane = create_window(server, entry, window)?;
        self.adopt(server, pane, entry, window)
    }

    /// Makes a window that was created here the entry's own.
    fn adopt(
        &mut self,
        server: &Server,
        pane: PaneDetails,
        entry: &RestoreEntry,
        window: &OldWindow,
    ) -> anyhow::Result<PaneDetails> {
        if let Some(old) = &entry.tmux {
            server.restore_window_name(&pane, &old.window, old.named_by)?;
        }
        self.created.insert(window.clone(), pane.id.clone());
        Ok(pane)
    }
}

fn create_window(server: &Server, entry: &RestoreEntry, window: &OldWindow) -> anyhow::Result<PaneDetails> {
    let existing = server.all_panes().unwrap_or_default();
    let variables = Variables::none().for_new_pane(server);
    let pane = match existing.iter().find(|pane| pane.session == window.session) {
        Some(other) => server.new_window(&other.session_id, &entry.cwd, &variables)?,
        None => server.recreate_session(&window.session, &entry.cwd, &variables)?,
    };
    // The number may be taken, and under `renumber-windows` tmux gives another.
    Ok(match server.renumber_window(&pane, window.index) {
        Ok(()) => server.pane(&pane.id)?,
        Err(_) => pane,
    })
}

/// Whether the pane has outlived the entry's agent, rather than been made anew.
fn is_old_pane(pane: &PaneDetails, entry: &RestoreEntry) -> bool {
    let has_its_id = entry.tmux.as_ref().is_some_and(|old| old.pane == pane.id);
    has_its_id && process::find(pane.pid).is_some_and(|shell| shell.started_at() < entry.saved_at)
}

/// tmux-resurrect gives a window its old name as a person would. A name that was pictl's becomes so again.
fn reuse(server: &Server, pane: PaneDetails, entry: &RestoreEntry) -> anyhow::Result<PaneDetails> {
    if let Some(old) = entry.tmux.as_ref().filter(|old| old.window == pane.window) {
        server.restore_window_name(&pane, &old.window, old.named_by)?;
    }
    Ok(pane)
}

impl RestoreTarget {
    /// Such as `work:2.0`.
    pub fn label(&self) -> String {
        format!("{}:{}.{}", self.pane.session, self.pane.window_index, self.pane.index)
    }
}

impl OldWindow {
    /// An agent that was not in tmux gets a window in a session that is named after its folder.
    fn of(entry: &RestoreEntry) -> Self {
        if let Some(place) = &entry.tmux {
            return Self { socket: place.socket.clone(), session: place.session.clone(), index: place.window_index };
        }
        let session = launch::tmux_session_for(Path::new(&entry.cwd));
        Self { socket: environment::default_socket(), session, index: DEFAULT_WINDOW_INDEX }
    }
}
