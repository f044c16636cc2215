//! Typing, deleting and sending comments. However the editor is left, its text is kept.

use std::time::{Duration, Instant};

use pictl_protocol::config::keys::ReviewCommand;

use pictl_view::words::count;
use ratatui::crossterm::event::{Event, KeyCode};

use super::Message;
use super::anchor::Anchor;
use super::comment::Comment;
use super::sending::{self, Sending};
use super::state::{Mode, Review};
use crate::screen::Screen;
use crate::terminal::editor::{Editor, Typed};

/// No more typing than this is lost in a crash.
const SAVE_AFTER: Duration = Duration::from_secs(1);

pub struct Writing {
    pub editor: Editor,
    pub title: String,
    /// The text is a last word on the whole work, and Enter sends it with the others.
    pub sends: bool,
    /// As it was last stored.
    comment: Comment,
    save_at: Option<Instant>,
}

impl Review {
    pub fn begin_comment(&mut self) {
        let page = &self.page;
        let on_lines = page.selection().map(|(file, lines)| {
            let file = &page.layout.files[file];
            Comment::new(Some(file.path().into()), Some(Anchor::at(file, lines)))
        });
        let on_file = || Comment::new(page.current().map(|file| file.path().into()), None);
        let comment = on_lines.or_else(|| page.comment().cloned()).unwrap_or_else(on_file);
        let place = comment.place(&page.layout.files, &comment.place_in(&page.layout.files));
        self.write(comment, place.unwrap_or("On the whole work".into()), false);
    }

    pub fn begin_sending(&mut self) {
        self.read_comments();
        self.lay_out();
        if let Err(cause) = self.party.recipient() {
            return self.fail(&cause);
        }
        let name = self.party.name();
        // The last word of an earlier try is offered again.
        let earlier = self.unsent().rfind(|comment| comment.path.is_none()).cloned();
        let others = self.unsent().count() - usize::from(earlier.is_some());
        let what = if others == 0 { "a message".into() } else { count(others as u64, "comment") };
        self.write(earlier.unwrap_or_else(|| Comment::new(None, None)), format!("Send {what} to {name}"), true);
    }

    pub fn unsent(&self) -> impl DoubleEndedIterator<Item = &Comment> {
        self.comments.iter().filter(|comment| comment.queued.is_none())
    }

    pub fn delete_comment(&mut self, is_repeated: bool) {
        let Some(comment) = self.page.comment().cloned() else { return self.fail("The cursor is on no comment.") };
        if !is_repeated {
            return self.fail(&format!(
                "Press {} again to delete this comment.",
                self.keymap.sign(ReviewCommand::DeleteComment)
            ));
        }
        self.last_command = None;
        match self.store.change_comments(|stored| stored.retain(|other| other.id != comment.id)) {
            Ok(comments) => self.comments = comments,
            Err(error) => self.fail(&format!("{error:#}")),
        }
        self.lay_out();
    }

    pub fn type_comment(&mut self, event: &Event, screen: &mut Screen) {
        let Mode::Writing(writing) = &mut self.mode else { return };
        let is_left = event.as_key_event().is_some_and(|key| key.code == KeyCode::Esc);
        match if is_left { Typed::Submit } else { writing.editor.handle(event, &[]) } {
            Typed::Submit => {
                let sends = writing.sends && !is_left;
                return self.end_writing(sends);
            }
            Typed::UsersEditor => self.notice = screen.edit(&mut writing.editor).err().map(Err),
            Typed::Refused(cause) => self.notice = Some(Err(cause.into())),
            Typed::Handled | Typed::CtrlXTwice => {}
        }
        writing.save_at.get_or_insert(Instant::now() + SAVE_AFTER);
    }

    /// Returns when it is next due.
    pub fn save_when_due(&mut self) -> Option<Instant> {
        let Mode::Writing(writing) = &mut self.mode else { return None };
        if writing.save_at.take_if(|at| *at <= Instant::now()).is_none() {
            return writing.save_at;
        }
        self.notice = self.save().err().map(Err);
        None
    }

    /// Returns the text, if it cannot be stored.
    pub fn save_for_leaving(&mut self) -> Vec<String> {
        let (Err(cause), Mode::Writing(writing)) = (self.save(), &self.mode) else { return Vec::new() };
        format!("{cause}\nYou had typed:\n{}", writing.editor.text()).lines().map(String::from).collect()
    }

    fn write(&mut self, comment: Comment, title: String, sends: bool) {
        self.mode = Mode::Writing(Writing { editor: Editor::new(&comment.text), title, sends, comment, save_at: None });
    }

    fn end_writing(&mut self, sends: bool) {
        if let Err(cause) = self.save() {
            return self.notice = Some(Err(cause));
        }
        let Mode::Writing(writing) = std::mem::take(&mut self.mode) else { return };
        self.page.selected_from = None;
        self.read_comments();
        self.lay_out();
        if sends {
            self.send();
        } else {
            self.page.show_comment(&writing.comment.id);
        }
    }

    fn send(&mut self) {
        let (row, subject) = match self.party.recipient().and_then(|row| Ok((row, self.party.subject()?))) {
            Ok(found) => found,
            Err(cause) => return self.fail(&cause),
        };
        if self.unsent().next().is_none() {
            return self.fail("There is nothing to send.");
        }
        let sending =
            Sending { agent: row.id.clone(), name: self.party.name(), subject, files: self.loaded.files.clone() };
        let store = self.store.clone();
        self.mode = Mode::Sending;
        self.in_background(move || Message::Sent(sending::send(&store, sending)));
    }

    /// A comment with no text is deleted. One that was queued has to be sent again once it is changed.
    fn save(&mut self) -> Result<(), String> {
        let Mode::Writing(Writing { editor, comment, .. }) = &mut self.mode else { return Ok(()) };
        let mut typed = Comment { text: editor.text().trim_end().into(), queued: None, ..comment.clone() };
        if typed.text == comment.text {
            return Ok(());
        }
        let stored = self.store.change_comments(|stored| {
            match stored.iter().position(|other| other.id == comment.id) {
                // Another review has changed it too, and both texts are the user's work.
                Some(at) if stored[at].text != comment.text => typed.id = Comment::new(None, None).id,
                Some(at) => drop(stored.remove(at)),
                None => {}
            }
            stored.extend((!typed.text.is_empty()).then(|| typed.clone()));
        });
        stored.map(|_| *comment = typed).map_err(|error| format!("The comment is not saved: {error:#}"))
    }
}
