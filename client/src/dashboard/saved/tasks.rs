//! What the Saved tab has done on other threads.

use std::sync::mpsc::Sender;

use pictl_protocol::methods::sessions::{ListSessions, SessionPage};

use crate::dashboard::model;
use crate::dashboard::worker::{self, Backlog, call};

#[derive(Debug)]
pub enum Task {
    List(ListSessions),
}

/// What a [`Task`] came to.
pub enum Message {
    /// With the search that it answers.
    Page(String, Result<SessionPage, String>),
}

pub struct Workers {
    lists: Sender<Task>,
}

impl Workers {
    pub fn start(messages: &Sender<model::Message>) -> Self {
        Self { lists: worker::start(messages, Backlog::RunLatest, |task: Task| model::Message::Saved(task.run())) }
    }

    pub fn send(&self, task: Task) {
        let _ = self.lists.send(task);
    }
}

impl Task {
    pub fn run(self) -> Message {
        match self {
            Self::List(request) => {
                Message::Page(request.search.clone().unwrap_or_default(), call(&request).map_err(|error| error.message))
            }
        }
    }
}
