//! Marking files as seen, and the moments at which a file counts as reviewed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::Message;
use super::state::Review;
use super::store::{self, Reviewed};

impl Review {
    pub fn mark_seen(&mut self) {
        let (Some(at), Some(file)) = (self.page.file(), self.page.current().cloned()) else { return };
        let is_seen = !self.page.layout.sections[at].is_seen;
        self.record([file.path().into()], is_seen);
        self.opened.remove(file.path());
        self.lay_out();
        let sections = &self.page.layout.sections;
        match (at..sections.len()).chain(0..at).find(|&file| !sections[file].is_seen) {
            Some(next) => self.page.go_to_file(next),
            None => self.notice = Some(Ok("You have seen every file.".into())),
        }
    }

    pub fn toggle_since(&mut self) {
        if self.reviewed.is_empty() && !self.wants_since {
            return self.notice = Some(Ok("This is the first review, so all of it is new.".into()));
        }
        self.wants_since = !self.wants_since;
        if self.wants_since {
            self.loaded.since = None;
            self.reload();
        } else {
            self.lay_out();
        }
    }

    /// A mere look never moves the point from which later changes are shown, but the first one sets it.
    pub fn record_what_was_read(&mut self, ends_round: bool) {
        let shown = self.loaded.files.iter().chain(self.loaded.since.iter().flatten());
        let read = shown.filter(|file| file.was_read()).map(|file| file.path());
        // A comment shows that the file was read only as it was then.
        let commented = self.comments.iter().filter(|_| ends_round).filter_map(|comment| {
            let file = self.loaded.file(comment.path.as_deref()?)?;
            comment.anchor.as_ref().is_some_and(|anchor| anchor.is_of(file)).then(|| file.path())
        });
        let is_due = |path: &&str| {
            let is_current = |then: &Reviewed| self.loaded.file(path).is_some_and(|now| then.is_still(&now.info));
            self.reviewed.get(*path).is_none_or(|then| ends_round && !is_current(then))
        };
        let paths: BTreeSet<_> = read.chain(commented).filter(is_due).map(String::from).collect();
        self.record(paths, false);
    }

    /// Stores these files as they are shown now. That may take long, so each store has a thread that follows the last.
    fn record(&mut self, paths: impl IntoIterator<Item = String>, is_seen: bool) {
        let as_reviewed = |path: &str| {
            let (base, file) = (self.loaded.compared.as_ref()?.base.clone(), self.loaded.file(path)?.info.clone());
            Some(Arc::new(Reviewed { is_seen, base, file }))
        };
        let changes: Vec<_> = paths.into_iter().map(|path| (path.clone(), as_reviewed(&path))).collect();
        if changes.is_empty() {
            return;
        }
        store::apply(&mut self.reviewed, changes.clone());
        let (earlier, store, sender) = (self.recording.take(), self.store.clone(), self.sender.clone());
        self.recording = Some(thread::spawn(move || {
            earlier.map(JoinHandle::join);
            if let Err(error) = store.record(changes) {
                let _ = sender.send(Message::Stored(Err(error)));
            }
        }));
    }
}
