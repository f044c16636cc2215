//! Tells which records changed, through notify, or by asking for a poll when that cannot be had.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use tokio::sync::mpsc;

use super::registry::is_record_name;
use crate::startup::FileId;

/// The records that need to be read again.
pub enum Changes {
    These(HashSet<OsString>),
    All,
}

/// A batch of events.
pub struct Seen {
    pub registry: Changes,
    /// Something directly in the home changed, so the socket or `live/` may need mending.
    pub home_changed: bool,
}

enum Event {
    Record(OsString),
    Home,
    /// Events were dropped, or `live/` itself changed.
    Lost,
}

pub struct Watcher {
    home: Home,
    watch: Result<(RecommendedWatcher, Option<FileId>), String>,
    sender: mpsc::Sender<Event>,
    events: mpsc::Receiver<Event>,
    /// Events were lost, or `live/` may be a new directory that has the old one's inode.
    suspect: Arc<AtomicBool>,
}

impl Watcher {
    /// Watches nothing until the first [`mend`](Self::mend).
    pub fn new(home: &Home) -> Self {
        let (sender, events) = mpsc::channel(1024);
        Self { home: home.clone(), watch: Err(String::new()), sender, events, suspect: Arc::default() }
    }

    /// Waits for an event, and takes all that have come with it.
    pub async fn next(&mut self) -> Seen {
        let mut events = Vec::new();
        self.events.recv_many(&mut events, 1024).await;
        let (mut names, mut home_changed) = (HashSet::new(), false);
        for event in events {
            match event {
                Event::Record(name) => drop(names.insert(name)),
                Event::Home => home_changed = true,
                Event::Lost => self.suspect.store(true, SeqCst),
            }
        }
        Seen { registry: Changes::These(names), home_changed: home_changed || self.suspect.load(SeqCst) }
    }

    /// Makes and watches `live/` again if it was deleted or replaced, or if the watch failed.
    pub fn mend(&mut self) -> Changes {
        let live = self.home.live();
        if !self.suspect.swap(false, SeqCst)
            && self.watch.as_ref().is_ok_and(|(_, watched)| *watched == FileId::at(&live))
        {
            return Changes::These(HashSet::new());
        }
        // The old watch is given back first, in case it is the last to be had.
        self.watch = Err(String::new());
        self.watch = self.start().map_err(|error| error.to_string());
        Changes::All
    }

    pub fn problem(&self) -> Option<Problem> {
        let cause = self.watch.as_ref().err()?;
        let message = format!(
            "cannot watch {} ({cause}), so changes show up to 2 s late; on Linux, raise \
             fs.inotify.max_user_watches and max_user_instances",
            self.home.live().display()
        );
        Some(Problem { source: Source::Registry, kind: ProblemKind::Polling, message })
    }

    fn start(&self) -> anyhow::Result<(RecommendedWatcher, Option<FileId>)> {
        self.home.prepare()?;
        // macOS reports real paths.
        let (root, live) = (self.home.root().canonicalize()?, self.home.live().canonicalize()?);
        let identity = FileId::at(&live);
        // Without attribute events, a heartbeat does not wake the daemon.
        let config = Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
        let mut watcher = RecommendedWatcher::new(self.forwarder(live.clone()), config)?;
        watcher.watch(&live, RecursiveMode::NonRecursive)?;
        watcher.watch(&root, RecursiveMode::NonRecursive)?;
        Ok((watcher, identity))
    }

    fn forwarder(&self, live: PathBuf) -> impl notify::EventHandler {
        let (sender, suspect) = (self.sender.clone(), self.suspect.clone());
        // Never waits for room: the daemon's thread waits for notify's when it adds a watch.
        let send = move |event| {
            if sender.try_send(event).is_err() {
                suspect.store(true, SeqCst);
                let _ = sender.try_send(Event::Lost);
            }
        };
        move |event: notify::Result<notify::Event>| match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().filter_map(|path| classify(path, &live)).for_each(&send);
            }
            _ => send(Event::Lost),
        }
    }
}

fn classify(path: &Path, live: &Path) -> Option<Event> {
    if path == live {
        Some(Event::Lost)
    } else if path.parent() == Some(live) {
        path.file_name().filter(|name| is_record_name(name)).map(|name| Event::Record(name.into()))
    } else {
        Some(Event::Home)
    }
}
