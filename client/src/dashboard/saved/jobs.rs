//! What the Saved tab has done on other threads.

use std::sync::mpsc::Sender;

use pictl_protocol::ids::{InstanceId, TmuxSessionId};
use pictl_protocol::methods::sessions::{ListSessions, PreviewSession, SavedMessage, SessionPage};

use crate::caller::folders::{self, Folder, ListedCheckout};
use crate::dashboard::model;
use crate::launch::resume::{ResumeRequest, resume_in_pane};
use crate::screen::worker::{self, Backlog, call};

#[derive(Debug)]
pub enum Job {
    /// Lists the checkouts of the repository that this folder is in.
    Worktrees(String),
    /// Lists the sessions. The answer has this number too.
    List(u64, Box<ListSessions>),
    Folder(String),
    Preview(PreviewSession),
    ResumeInPane {
        request: Box<ResumeRequest>,
        socket: String,
        tmux_session: TmuxSessionId,
    },
}

/// What a [`Job`] came to. Each has the key of the job that it answers.
pub enum Message {
    Worktrees(Vec<ListedCheckout>),
    Page(u64, Result<SessionPage, String>),
    Folder(String, Folder),
    Preview(PreviewSession, Result<Vec<SavedMessage>, String>),
    Resumed(Result<InstanceId, String>),
}

pub struct Workers {
    lists: Sender<Job>,
    previews: Sender<Job>,
    folders: Sender<Job>,
    resumes: Sender<Job>,
}

impl Workers {
    pub fn start(messages: &Sender<model::Message>) -> Self {
        let start = |backlog| worker::start(messages, backlog, |job: Job| model::Message::Saved(job.run()));
        Self {
            lists: start(Backlog::RunLatest),
            previews: start(Backlog::RunLatest),
            folders: start(Backlog::RunAll),
            resumes: start(Backlog::RunAll),
        }
    }

    pub fn send(&self, job: Job) {
        let worker = match job {
            Job::List(..) => &self.lists,
            Job::Preview(_) => &self.previews,
            Job::Worktrees(_) | Job::Folder(_) => &self.folders,
            Job::ResumeInPane { .. } => &self.resumes,
        };
        let _ = worker.send(job);
    }
}

impl Job {
    pub fn run(self) -> Message {
        match self {
            Self::Worktrees(folder) => Message::Worktrees(folders::worktrees(&folder)),
            Self::List(number, request) => Message::Page(number, call(&*request).map_err(|error| error.message)),
            Self::Folder(path) => {
                let folder = Folder::read(&path);
                Message::Folder(path, folder)
            }
            Self::Preview(request) => {
                let preview = call(&request);
                Message::Preview(request, preview.map(|preview| preview.messages).map_err(|error| error.message))
            }
            Self::ResumeInPane { request, socket, tmux_session } => {
                Message::Resumed(resume_in_pane(&request, &socket, &tmux_session).map_err(|error| format!("{error:#}")))
            }
        }
    }
}
