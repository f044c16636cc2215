//! The review screen.
//!
//! [`load`] reads the diff into [`file`]s, [`rows`] lays those out with the comments, [`page`] moves in the rows, and
//! [`draw`] draws them. [`state`] holds it all, and [`input`] changes it. Whatever may take long has a thread.

mod anchor;
mod comment;
mod draw;
mod file;
mod glyphs;
mod input;
mod load;
mod outside;
mod page;
mod paint;
mod party;
mod rows;
mod seen;
mod sending;
mod since;
mod state;
mod store;
mod writing;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::actions::Step;
use ratatui::crossterm::event::Event;

use self::load::Loaded;
pub use self::outside::Visit;
use self::state::Review;
use crate::output;
use crate::screen::Screen;
use crate::screen::acting::{Attempt, call};
use crate::subject::Subject;

enum Message {
    /// `None` says to leave.
    Input(Option<Event>),
    Loaded(anyhow::Result<Loaded>),
    Painted,
    Agents(Vec<Arc<Instance>>),
    Sent(anyhow::Result<String>),
    /// The stored comments may have changed. Any text is a warning.
    Stored(anyhow::Result<Option<String>>),
    Acted(Box<Attempt>, Result<Step, String>),
}

impl From<Option<Event>> for Message {
    fn from(event: Option<Event>) -> Self {
        Self::Input(event)
    }
}

/// What the review came to goes to standard error, where a dashboard reads it.
pub fn run(subject: Subject) -> anyhow::Result<()> {
    let (sender, messages) = mpsc::channel();
    let mut review = Review::open(subject, &sender)?;
    let outcome = Screen::enter(&sender).map_err(Into::into).and_then(|screen| show(&mut review, screen, &messages));
    review.close().iter().for_each(|line| output::note(line));
    outcome
}

fn show(review: &mut Review, mut screen: Screen, messages: &Receiver<Message>) -> anyhow::Result<()> {
    loop {
        let due = review.do_what_is_due();
        screen.draw(|frame| draw::draw(frame, review))?;
        let first = match due {
            Some(due) => messages.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None => messages.recv().ok(),
        };
        for message in first.into_iter().chain(messages.try_iter()) {
            review.take(message, &mut screen)?;
            for attempt in review.acting.calls.drain(..) {
                let sender = review.sender.clone();
                review.actions_under_way += 1;
                call::spawn(attempt.into(), move |attempt, step| _ = sender.send(Message::Acted(attempt, step)));
            }
            if review.outcome.is_some() {
                return Ok(());
            }
        }
    }
}
