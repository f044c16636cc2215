//! Keeps each window named after the task or the conversation in it, and names a tmux session when a Pi asks.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_agents::about;
use pictl_protocol::ids::{InstanceId, PaneId, TmuxWindowId};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::tmux::NameInTmux;
use pictl_protocol::record::Mode;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Reason;
use pictl_tmux::{Pane, Server};
use pictl_view::list::cells;
use pictl_view::{Cell, PLAIN};

use crate::live_list::RowChanges;
use crate::server::{Call, Router};
use crate::services::Services;

/// A Pi that changes its session reports the new name and the new label one after the other.
const GATHER_FOR: Duration = Duration::from_millis(100);
/// As long as the longest of Pi's labels.
const MAX_LABEL_WIDTH: usize = 40;

struct TmuxNames {
    services: Rc<Services>,
}

/// A server's socket, and a window of that server.
type Window = (String, TmuxWindowId);

/// What one agent in a window has on its screen.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Conversation {
    agent: InstanceId,
    pane: PaneId,
    session_id: Option<String>,
    name: Option<String>,
    /// False while it starts, and for an agent that leaves its window's name to others.
    names_window: bool,
}

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    let names = Rc::new(TmuxNames { services: services.clone() });
    router.on(&names, name);
    tokio::task::spawn_local(names.follow_conversations());
}

async fn name(names: &Rc<TmuxNames>, _: &Call, NameInTmux { id, window, session }: NameInTmux) -> Result<Done, Error> {
    let live_list = &names.services.live_list;
    // The pane may have been moved a moment ago, and the wrong window must not be named.
    live_list.load_changed_records();
    live_list.poll_now().await;
    let row = live_list.row(&id).filter(|row| row.host.is_none());
    let Some((at, own_name)) = row.and_then(|row| Some((row.tmux.clone()?, cells::short_name(&row).map(String::from))))
    else {
        return Err(Error::new(ErrorKind::NoPane, "no agent with this id is in a tmux pane of this machine"));
    };

    let socket = at.socket.clone();
    let shown = names.conversations().remove(&(socket.clone(), at.window_id.clone())).unwrap_or_default();
    let is_alone = shown.iter().all(|conversation| conversation.agent == id);
    let window = window.map(|label| own_name.unwrap_or(label)).filter(|_| is_alone);
    let rename = move |server: &Server| {
        if let Some(window) = &window {
            server.suggest_window_name(&at.pane, window)?;
        }
        server.suggest_session_name(&at, &session)
    };
    let renamed = names.services.tmux.run(&socket, rename).await;
    names.read_names_again(&socket).await;
    renamed?;
    Ok(Done {})
}

/// A title that an agent has made may be a sentence, which would fill the status line.
fn window_name(row: &Instance) -> Option<String> {
    let name = cells::short_name(row)?;
    let is_label = row.has_label && row.work.is_none();
    Some(if is_label { Cell::new(name, PLAIN).cut_to(MAX_LABEL_WIDTH).text() } else { name.into() })
}

impl TmuxNames {
    /// Looks at a window only when what it shows has changed.
    async fn follow_conversations(self: Rc<Self>) {
        let changes = self.services.live_list.subscribe(|row| row.host.is_none() && row.parent.is_none());
        self.services.live_list.poll_if_needed().await;
        let mut before = HashMap::new();
        // Their agents may have ended while no daemon ran.
        let mut changed = self.windows_with_our_name();
        loop {
            changes.take();
            let now = self.conversations();
            let windows = now.keys().chain(before.keys());
            changed.extend(windows.filter(|window| now.get(*window) != before.get(*window)).cloned());
            for window in std::mem::take(&mut changed) {
                self.update(&window, now.get(&window).map_or(&[], Vec::as_slice)).await;
            }
            before = now;
            while self.leaves_alone(&changes.next().await, &before) {}
            tokio::time::sleep(GATHER_FOR).await;
        }
    }

    /// Whether each window surely shows what it did. Most changes are of a status, and need no look at other rows.
    fn leaves_alone(&self, changes: &RowChanges, shown: &HashMap<Window, Vec<Conversation>>) -> bool {
        let is_as_shown = |row: &Arc<Instance>| {
            let Some(at) = &row.tmux else { return false };
            let window = (at.socket.clone(), at.window_id.clone());
            shown.get(&window).is_some_and(|shown| *shown == [self.conversation(row, at.pane.clone())])
        };
        changes.removed.is_empty() && changes.updated.iter().all(is_as_shown)
    }

    /// A window is named after its one agent. With several, it keeps its name for as long as one of them has that name.
    async fn update(&self, window: &Window, shown: &[Conversation]) {
        let Some(present) = self.any_pane_of(window) else { return };
        let has_present_name = |conversation: &Conversation| conversation.name.as_ref() == Some(&present.window);
        if shown.iter().any(|conversation| !conversation.names_window || has_present_name(conversation)) {
            return;
        }
        let (socket, id) = window.clone();
        // If tmux fails, the old name stays, and the next listing names the server among the problems.
        let _ = match shown {
            [Conversation { pane, name: Some(name), .. }] if self.services.settings.current().naming.enabled => {
                let (pane, name) = (pane.clone(), name.clone());
                self.services.tmux.run(&socket, move |server| server.suggest_window_name(&pane, &name)).await
            }
            _ if present.has_our_name => {
                self.services.tmux.run(&socket, move |server| server.release_window_name(&id)).await
            }
            _ => return,
        };
        self.read_names_again(&socket).await;
    }

    /// The interactive agents of each window. A suspended one counts only where there is no other.
    fn conversations(&self) -> HashMap<Window, Vec<Conversation>> {
        let is_interactive = |row: &Instance| row.host.is_none() && row.mode.is_none_or(|mode| mode == Mode::Tui);
        let is_suspended = |row: &Instance| row.reason == Some(Reason::Suspended);
        let mut rows_by_window: HashMap<Window, Vec<_>> = HashMap::new();
        for row in self.services.live_list.rows(is_interactive) {
            let Some(at) = row.tmux.clone() else { continue };
            rows_by_window.entry((at.socket, at.window_id)).or_default().push((row, at.pane));
        }
        let mut windows = HashMap::new();
        for (window, mut rows) in rows_by_window {
            if !rows.iter().all(|(row, _)| is_suspended(row)) {
                rows.retain(|(row, _)| !is_suspended(row));
            }
            let mut shown: Vec<_> = rows.into_iter().map(|(row, pane)| self.conversation(&row, pane)).collect();
            shown.sort();
            windows.insert(window, shown);
        }
        windows
    }

    fn conversation(&self, row: &Instance, pane: PaneId) -> Conversation {
        let wants_name = self.services.live_list.names_its_window(&row.id);
        Conversation {
            agent: row.id.clone(),
            pane,
            session_id: row.session_id.clone(),
            name: window_name(row),
            names_window: match about(&row.agent).has_extension {
                true => wants_name && row.session_id.is_some(),
                false => wants_name || row.work.is_some(),
            },
        }
    }

    fn windows_with_our_name(&self) -> BTreeSet<Window> {
        let mut windows = BTreeSet::new();
        for (socket, listing) in self.services.tmux.listings() {
            let named = listing.panes.values().filter(|pane| pane.has_our_name);
            windows.extend(named.map(|pane| (socket.clone(), pane.window_id.clone())));
        }
        windows
    }

    fn any_pane_of(&self, (socket, window): &Window) -> Option<Pane> {
        self.services.tmux.listings().get(socket)?.panes.values().find(|pane| pane.window_id == *window).cloned()
    }

    /// The rows then show the new names, and each Pi puts them in its restore entry.
    async fn read_names_again(&self, socket: &str) {
        // A failure is named among the problems.
        let _ = self.services.tmux.query(socket).await;
    }
}
