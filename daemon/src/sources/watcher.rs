//! Tells which records changed, through notify, or by asking for a poll when that cannot be had.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home")]

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use notify::{Config, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use tokio::sync::mpsc;

use super::registry::is_record_name;
use pictl_os::FileId;

const MAX_QUEUED_EVENTS: usize = 1024;

/// The records that need to be read again.
pub enum Changes {
    These(HashSet<OsString>),
    All,
}

/// A batch of events.
pub struct Events {
    pub registry: Changes,
    /// Something directly in the home changed, so the socket or `live/` may have been deleted.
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
    watch: Option<Watch>,
    /// Why there is no watch.
    failure: Option<String>,
    sender: mpsc::Sender<Event>,
    events: mpsc::Receiver<Event>,
    /// Events were lost, or `live/` may be a new directory that has the old one's inode.
    needs_rewatch: Arc<AtomicBool>,
}

struct Watch {
    /// Dropping it ends the watch.
    _watcher: RecommendedWatcher,
    /// The directory that was `live/` when it began.
    directory: Option<FileId>,
}

impl Watcher {
    /// Watches nothing until the first [`rewatch_if_needed`](Self::rewatch_if_needed).
    pub fn new(home: &Home) -> Self {
        let (sender, events) = mpsc::channel(MAX_QUEUED_EVENTS);
        Self { home: home.clone(), watch: None, failure: None, sender, events, needs_rewatch: Arc::default() }
    }

    /// Waits for an event, and takes all that have come with it.
    pub async fn next(&mut self) -> Events {
        let mut events = Vec::new();
        self.events.recv_many(&mut events, MAX_QUEUED_EVENTS).await;
        let mut names = HashSet::new();
        let mut home_changed = false;
        for event in events {
            match event {
                Event::Record(name) => {
                    names.insert(name);
                }
                Event::Home => home_changed = true,
                Event::Lost => self.needs_rewatch.store(true, SeqCst),
            }
        }
        Events { registry: Changes::These(names), home_changed: home_changed || self.needs_rewatch.load(SeqCst) }
    }

    /// Makes and watches `live/` again if it was deleted or replaced, or if the watch failed.
    pub fn rewatch_if_needed(&mut self) -> Changes {
        let was_asked = self.needs_rewatch.swap(false, SeqCst);
        let is_watching = self.watch.as_ref().is_some_and(|watch| watch.directory == FileId::at(&self.home.live()));
        if is_watching && !was_asked {
            return Changes::These(HashSet::new());
        }
        // The old watch is given back first, in case it is the last to be had.
        self.watch = None;
        self.failure = None;
        match self.start() {
            Ok(watch) => self.watch = Some(watch),
            Err(error) => self.failure = Some(error.to_string()),
        }
        Changes::All
    }

    pub fn problem(&self) -> Option<Problem> {
        let cause = self.failure.as_ref()?;
        let message = format!(
            "cannot watch {} ({cause}), so changes show up to 2 s late; on Linux, raise \
             fs.inotify.max_user_watches and max_user_instances",
            self.home.live().display()
        );
        Some(Problem::new(Source::Registry, ProblemKind::Polling, message))
    }

    fn start(&self) -> anyhow::Result<Watch> {
        self.home.prepare()?;
        // macOS reports real paths.
        let root = self.home.root().canonicalize()?;
        let live = self.home.live().canonicalize()?;
        let directory = FileId::at(&live);
        // Without attribute events, a heartbeat wakes nobody on Linux. On macOS it wakes only notify's thread.
        let config = Config::default().with_event_kinds(EventKindMask::CORE - EventKindMask::MODIFY_META);
        let mut watcher = RecommendedWatcher::new(self.forwarder(live.clone()), config)?;
        // Both are added at once, because on macOS each call starts the stream of events anew.
        watcher.update_paths(vec![PathOp::watch_non_recursive(live), PathOp::watch_non_recursive(root)])?;
        Ok(Watch { _watcher: watcher, directory })
    }

    fn forwarder(&self, live: PathBuf) -> impl notify::EventHandler {
        let sender = self.sender.clone();
        let needs_rewatch = self.needs_rewatch.clone();
        // Never waits for room: the daemon's thread waits for notify's when it adds a watch.
        let send = move |event| {
            if sender.try_send(event).is_err() {
                needs_rewatch.store(true, SeqCst);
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
