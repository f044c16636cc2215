//! All that an open review knows, and what it does when a thread reports.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use pictl_protocol::config::Config;
use pictl_protocol::config::keys::ReviewCommand;
use pictl_protocol::home::{Home, variable};
use pictl_protocol::methods::actions::Step;
use pictl_view::keys::{self, Keymap};
use ratatui::crossterm::event::Event;
use regex::Regex;

use super::comment::Comment;
use super::draw::Areas;
use super::file::File;
use super::load::{self, Loaded, Wanted};
use super::page::Page;
use super::party::Party;
use super::rows::Layout;
use super::store::{ReviewedFiles, Store};
use super::writing::Writing;
use super::{Message, paint, sending};
use crate::screen::Screen;
use crate::screen::acting::{Acting, Attempt, Notice};
use crate::screen::menu::Menu;
use crate::screen::worker::{self, Backlog};
use crate::subject::Subject;
use crate::terminal::editor::Editor;

/// Between two readings of a busy agent's files. After a slow one, the pause is three times what that took.
const LEAST_PAUSE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub enum Mode {
    #[default]
    Reading,
    /// The list of files has the keys.
    Files,
    /// With the cursor and the top from which the search began.
    Searching(Editor, (usize, usize)),
    Writing(Writing),
    Sending,
    Help(Menu<ReviewCommand>),
}

enum Loading {
    Since(Instant),
    NotBefore(Instant),
}

pub struct Review {
    pub party: Party,
    pub store: Store,
    pub keymap: Keymap<ReviewCommand>,
    pub sender: Sender<Message>,
    pub has_colours: bool,

    pub loaded: Loaded,
    pub wanted: Wanted,
    pub wants_since: bool,
    /// Why the last reading failed.
    pub failure: Option<String>,
    pub comments: Vec<Comment>,
    pub reviewed: ReviewedFiles,
    /// The files that the user has opened or folded.
    pub opened: HashMap<String, bool>,

    pub page: Page,
    pub areas: Areas,
    pub mode: Mode,
    pub pattern: Option<Regex>,
    pub last_command: Option<ReviewCommand>,
    /// The keys that came before the files that they need.
    pub held: Vec<Event>,
    pub notice: Notice,
    pub acting: Acting,
    pub actions_under_way: usize,
    /// It is time to leave, and to say this.
    pub outcome: Option<Vec<String>>,

    loading: Loading,
    is_outdated: bool,
    /// A landing or a discard has succeeded.
    has_acted: bool,
    painter: Sender<Vec<Arc<File>>>,
    painted: Vec<Arc<File>>,
    pub recording: Option<JoinHandle<()>>,
}

impl Review {
    pub fn open(subject: Subject, sender: &Sender<Message>) -> anyhow::Result<Self> {
        let (home, party) = (Home::from_env()?, Party::new(subject));
        let (config, mistake) = Config::read_cautiously(&home.config(), None);
        let (has_colours, on_paint) = (variable("NO_COLOR").is_none(), sender.clone());
        let painter = worker::start(sender, Backlog::RunLatest, move |files: Vec<_>| {
            paint::paint(&files, has_colours, || _ = on_paint.send(Message::Painted));
            Message::Painted
        });
        let mut review = Self {
            store: Store::new(&home, &party.key()),
            party,
            keymap: keys::review::keymap(&config),
            sender: sender.clone(),
            has_colours,
            loaded: Loaded::default(),
            wanted: Wanted::default(),
            wants_since: false,
            failure: None,
            comments: Vec::new(),
            reviewed: ReviewedFiles::new(),
            opened: HashMap::new(),
            page: Page::default(),
            areas: Areas::default(),
            mode: Mode::Reading,
            pattern: None,
            last_command: None,
            held: Vec::new(),
            notice: mistake.map(|mistake| Err(mistake.to_string())),
            acting: Acting::default(),
            actions_under_way: 0,
            outcome: None,
            loading: Loading::NotBefore(Instant::now()),
            is_outdated: false,
            has_acted: false,
            painter,
            painted: Vec::new(),
            recording: None,
        };
        review.reload();
        let (party, store, sender) = (review.party.clone(), review.store.clone(), sender.clone());
        thread::spawn(move || {
            store.sweep();
            party.follow(|agents| sender.send(Message::Agents(agents)).is_ok());
        });
        (review.comments, review.reviewed) = (review.store.comments()?, review.store.reviewed()?);
        Ok(review)
    }

    pub fn take(&mut self, message: Message, screen: &mut Screen) -> anyhow::Result<()> {
        match message {
            Message::Input(_) if self.outcome.is_some() => {}
            Message::Input(Some(event)) if screen.is_outdated(&event) => {}
            Message::Input(Some(event)) => self.handle(&event, screen),
            Message::Input(None) => self.outcome = Some(Vec::new()),
            Message::Loaded(Err(error)) if !self.has_all_files() => return Err(error),
            Message::Loaded(loaded) => {
                self.show(loaded);
                for event in std::mem::take(&mut self.held) {
                    self.take(Message::Input(Some(event)), screen)?;
                }
            }
            Message::Painted => {}
            Message::Agents(agents) => self.is_outdated |= self.party.set_agents(agents),
            Message::Sent(Ok(outcome)) => {
                self.record_what_was_read(true);
                (self.mode, self.outcome) = (Mode::Reading, Some(vec![outcome]));
            }
            Message::Sent(Err(error)) => {
                self.mode = Mode::Reading;
                self.fail(&format!("The comments are kept, for sending failed: {error:#}"));
            }
            Message::Stored(warning) => {
                warning.unwrap_or_else(|error| Some(format!("{error:#}"))).inspect(|warning| self.fail(warning));
                self.read_comments();
                self.lay_out();
            }
            Message::Acted(attempt, step) => self.follow_action(attempt, step),
        }
        Ok(())
    }

    /// Returns when to call this again, if nothing else happens.
    pub fn do_what_is_due(&mut self) -> Option<Instant> {
        let load_at = match self.loading {
            // A landing takes the worktree away.
            Loading::NotBefore(at) if self.is_outdated && self.actions_under_way == 0 => Some(at),
            _ => None,
        };
        let (is_due, save_at) = (load_at.is_some_and(|at| at <= Instant::now()), self.save_when_due());
        if is_due {
            self.reload();
        }
        load_at.filter(|_| !is_due).into_iter().chain(save_at).min()
    }

    /// Returns what to tell the user.
    pub fn close(mut self) -> Vec<String> {
        let mut lines = self.outcome.take().unwrap_or_default();
        lines.extend(self.save_for_leaving());
        if self.actions_under_way > 0 {
            lines.push("What was begun goes on; `pictl tasks` says how it ends.".into());
        }
        if matches!(self.mode, Mode::Sending) {
            lines.push("The comments may have been sent, and are kept in case they were not.".into());
        }
        self.record_what_was_read(false);
        self.recording.take().map(JoinHandle::join);
        if self.has_acted && self.party.has_task_ended() {
            self.store.forget_reviewed();
        }
        lines
    }

    /// Reads the diff again, as soon as no other reading is under way.
    pub fn reload(&mut self) {
        self.is_outdated = matches!(self.loading, Loading::Since(_));
        let subject = match self.party.subject() {
            _ if self.is_outdated => return,
            Ok(subject) => subject,
            Err(cause) => return self.show(Err(anyhow::anyhow!(cause))),
        };
        let earlier = self.loaded.files.iter().chain(self.loaded.since.iter().flatten()).cloned().collect();
        let since = self.wants_since.then(|| self.reviewed.clone());
        let job = load::Job {
            is_first: self.loaded.compared.is_none(),
            subject,
            wanted: self.wanted.clone(),
            since,
            earlier,
        };
        self.loading = Loading::Since(Instant::now());
        self.in_background(|| Message::Loaded(load::load(job)));
    }

    pub fn in_background(&self, work: impl FnOnce() -> Message + Send + 'static) {
        let sender = self.sender.clone();
        thread::spawn(move || sender.send(work()).is_ok());
    }

    pub fn has_all_files(&self) -> bool {
        self.loaded.compared.is_some() && !self.loaded.is_partial
    }

    pub fn shows_since(&self) -> bool {
        self.wants_since && self.loaded.since.is_some()
    }

    pub fn lay_out(&mut self) {
        let files = self.loaded.since.as_ref().filter(|_| self.wants_since).unwrap_or(&self.loaded.files).clone();
        self.areas.divide(files.len(), matches!(self.mode, Mode::Files));
        self.page.height = self.areas.diff.height.into();
        let all: HashMap<_, _> = self.loaded.files.iter().map(|file| (file.path(), file)).collect();
        let state = |file: &File| {
            let is_seen = match (self.reviewed.get(file.path()), all.get(file.path())) {
                (Some(then), Some(now)) => then.is_seen && then.is_still(&now.info),
                (then, now) => then.is_none() && now.is_none(),
            };
            (self.opened.get(file.path()).copied().unwrap_or(!is_seen), is_seen)
        };
        let is_placed = |comment: &&Comment| {
            self.has_all_files() || comment.path.as_deref().is_none_or(|path| all.contains_key(path))
        };
        let comments = self.comments.iter().filter(is_placed).cloned().collect();
        let (width, rows) = (self.areas.diff.width.into(), std::mem::take(&mut self.page.spare_rows));
        let layout = Layout::new(files, comments, &self.loaded.notes, state, width, rows);
        self.page.replace(layout);
    }

    /// Has these files coloured, if they have yet to be.
    pub fn paint(&mut self, files: &[Arc<File>]) {
        if !files.iter().map(Arc::as_ptr).eq(self.painted.iter().map(Arc::as_ptr)) {
            self.painted = files.to_vec();
            let _ = self.painter.send(files.to_vec());
        }
    }

    /// A failure of any length.
    pub fn fail(&mut self, cause: &str) {
        self.notice = self.acting.tell_failure(cause, Instant::now());
    }

    pub fn read_comments(&mut self) {
        match self.store.comments() {
            Ok(comments) => self.comments = comments,
            Err(error) => self.fail(&format!("{error:#}")),
        }
    }

    fn show(&mut self, loaded: anyhow::Result<Loaded>) {
        if let Loading::Since(start) = self.loading {
            self.loading = Loading::NotBefore(Instant::now() + (start.elapsed() * 3).max(LEAST_PAUSE));
        }
        self.failure = loaded.as_ref().err().map(|error| format!("{error:#}"));
        let Ok(loaded) = loaded else { return };
        for path in &loaded.too_large {
            self.wanted.unfolded.remove(path);
            self.wanted.whole.remove(path);
            self.fail(&format!("{path} is too large to show here; `pictl diff` on its machine has it."));
        }
        let was_since = self.shows_since();
        let had_no_start = self.loaded.is_partial && !self.page.layout.sections.iter().any(|section| section.is_open);
        // A file that was folded by hand has to be noticed when it changes.
        let is_same = |path: &str| {
            self.loaded.file(path).map(|file| &file.info.after) == loaded.file(path).map(|file| &file.info.after)
        };
        self.opened.retain(|path, is_open| *is_open || is_same(path));
        self.loaded = loaded;
        self.read_comments();
        self.lay_out();
        if self.shows_since() && !was_since || had_no_start {
            self.page.open();
        }
        if self.loaded.is_partial {
            self.reload();
        }
        if self.comments.iter().any(|comment| comment.queued.is_some()) {
            let store = self.store.clone();
            self.in_background(move || Message::Stored(sending::settle(&store)));
        }
    }

    fn follow_action(&mut self, attempt: Box<Attempt>, step: Result<Step, String>) {
        self.actions_under_way -= 1;
        if let Ok(Step::Done { message: Some(message), details, has_failed: false }) = &step {
            self.has_acted = true;
            self.outcome = Some([message].into_iter().chain(details).cloned().collect());
        } else {
            self.notice = self.acting.follow(attempt, step, !matches!(self.mode, Mode::Reading), Instant::now());
            // A landing may have rebased it.
            self.is_outdated = true;
        }
    }
}
