//! The conversation scrolls up as ordinary output, above a few lines that are drawn again.

use std::io::{self, Write};
use std::time::Instant;

use pictl_protocol::conversation::{Activity, ChatUpdate, Speaker};
use pictl_protocol::question::{Question, QuestionKind};
use pictl_view::{ACCENT, Cell, MUTED, PLAIN, WARNING, chat, question};
use ratatui::buffer::Buffer;
use ratatui::crossterm::cursor::{MoveToColumn, MoveUp};
use ratatui::crossterm::queue;
use ratatui::crossterm::terminal::{Clear, ClearType, DisableLineWrap, EnableLineWrap};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::answering::{Answering, KeyGuard};
use crate::output;
use crate::terminal::editor::Editor;

const MAX_QUEUED_SHOWN: usize = 3;
const MAX_EDITOR_HEIGHT: u16 = 6;

#[derive(Default)]
pub struct Screen {
    /// The prompt that is being typed. It waits while a question is open.
    pub editor: Editor,
    /// The prompts that have been sent, for the editor to bring back.
    pub earlier: Vec<String>,
    pub wants_users_editor: bool,
    pub answering: Option<Answering>,
    guard: KeyGuard,
    has_ignored_keys: bool,
    activity: Activity,
    interactive: bool,
    /// The answer that is being written, and how much of it has been printed for good.
    draft: String,
    printed: usize,
    has_begun: bool,
    /// How many lines stand above the prompt.
    above_prompt: u16,
}

impl Screen {
    pub fn new(interactive: bool) -> Self {
        let mut screen = Self::default();
        screen.interactive = interactive;
        screen
    }

    pub fn update(&mut self, ChatUpdate { reset, messages, draft, activity, .. }: ChatUpdate) -> io::Result<()> {
        if reset && self.has_begun {
            self.clear_draft();
            self.remark("the agent has moved to another session or branch")?;
        }
        self.has_begun = true;
        for mut message in messages {
            if message.role == Speaker::Assistant {
                // Its first lines have been printed already, as a draft.
                if let Some(rest) = message.text.strip_prefix(&self.draft[..self.printed]) {
                    message.text = rest.into();
                }
                self.clear_draft();
            }
            self.print(&chat::lines(&message))?;
        }
        self.draft.extend(draft.map(|draft| draft.text));
        if let Some(end) = self.draft[self.printed..].rfind('\n').map(|at| self.printed + at + 1) {
            self.print(&Cell::lines("", &self.draft[self.printed..end], PLAIN))?;
            self.printed = end;
        }
        if let Some(activity) = activity {
            if !self.interactive && activity.dialog.is_some() && activity.dialog != self.activity.dialog {
                self.print(&[chat::state(&activity)])?;
            }
            self.activity = activity;
        }
        Ok(())
    }

    /// Prints a question the first time that it is given. What was typed for the one before is dropped.
    pub fn show_question(&mut self, question: Option<Question>) -> io::Result<()> {
        match (&mut self.answering, &question) {
            (None, None) => return Ok(()),
            (Some(open), Some(redrawn)) if open.question.is_same_dialog(redrawn) => {
                open.question.clone_from(redrawn);
                return Ok(());
            }
            _ => {}
        }
        if let Some(closed) = self.answering.take() {
            self.earlier.extend(closed.own_text());
            self.remark("that question has closed")?;
        }
        self.guard.raise(Instant::now(), true);
        let Some(question) = question else { return Ok(()) };
        let is_redrawn = self.interactive && question.screen.is_some();
        self.print(&if is_redrawn { question::context(&question) } else { question::lines(&question) })?;
        self.answering = Some(Answering::new(question));
        Ok(())
    }

    /// If it was a custom dialog that closed on a key, the rest of a word may be on its way.
    pub fn close_answered_question(&mut self, was_by_a_key: bool) {
        self.answering = None;
        self.activity.dialog = None;
        if was_by_a_key {
            self.guard.raise(Instant::now(), true);
        }
    }

    /// Whether the guard drops a key that comes now. The line above the prompt then says so.
    pub fn ignores_key(&mut self) -> bool {
        self.has_ignored_keys = self.guard.swallows_key(Instant::now());
        self.has_ignored_keys
    }

    pub fn editor_in_use(&mut self) -> &mut Editor {
        self.answering.as_mut().map_or(&mut self.editor, |open| &mut open.editor)
    }

    pub fn is_at_dialog(&self) -> bool {
        self.answering.is_some() || self.activity.dialog.is_some()
    }

    pub fn question_width(&self) -> Option<u16> {
        output::terminal_width(io::stdout()).and_then(|width| width.saturating_sub(1).try_into().ok())
    }

    pub fn remark(&mut self, text: &str) -> io::Result<()> {
        self.print(&[Cell::new(&format!("[{text}]"), MUTED)])
    }

    pub fn draw_prompt(&mut self) -> io::Result<()> {
        if !self.interactive {
            return Ok(());
        }
        let width = output::terminal_width(io::stdout()).unwrap_or(80).saturating_sub(1);
        let Activity { tools, queued, .. } = &self.activity;
        let unfinished = Some(&self.draft[self.printed..]).filter(|line| !line.is_empty());
        let latest = unfinished.or_else(|| tools.last()?.output.lines().next_back());
        let mut lines = Vec::from_iter(latest.map(|line| Cell::new(output::tail(line, width), PLAIN)));
        let waiting = queued.iter().rev().take(MAX_QUEUED_SHOWN).rev();
        lines.extend(waiting.map(|message| Cell::new(&format!("queued: {}", message.text), MUTED)));
        lines.extend(self.has_ignored_keys.then(|| Cell::new(question::KEYS_IGNORED, WARNING)));
        let asked = self.answering.as_ref().map(how_to_answer);
        lines.push(asked.unwrap_or_else(|| chat::state(&self.activity)));

        let mut output = self.erase()?;
        // The daemon has left only colours in a dialog's screen.
        let dialog = self.answering.as_ref().and_then(|open| open.question.screen.as_deref()).unwrap_or_default();
        queue!(output, DisableLineWrap)?;
        dialog.lines().try_for_each(|line| write!(output, "{line}\r\n"))?;
        queue!(output, EnableLineWrap)?;
        lines.iter().try_for_each(|line| write!(output, "{}\r\n", output::styled(&line.cut_to(width))))?;
        let above = dialog.lines().count() + lines.len();
        let cursor_row = write_editor(&mut output, self.editor_in_use(), u16::try_from(width).unwrap_or(u16::MAX))?;
        self.above_prompt = u16::try_from(above + cursor_row).unwrap_or(u16::MAX);
        flush(&output)
    }

    fn clear_draft(&mut self) {
        self.draft.clear();
        self.printed = 0;
    }

    pub fn print(&mut self, lines: &[Cell]) -> io::Result<()> {
        let mut output = self.erase()?;
        let end = if self.interactive { "\r\n" } else { "\n" };
        lines.iter().try_for_each(|line| write!(output, "{}{end}", output::styled(line)))?;
        flush(&output)
    }

    /// The start of some output, which first removes the prompt and the lines above it.
    fn erase(&mut self) -> io::Result<Vec<u8>> {
        let mut output = Vec::new();
        if self.above_prompt > 0 {
            queue!(output, MoveUp(std::mem::take(&mut self.above_prompt)), MoveToColumn(0))?;
            queue!(output, Clear(ClearType::FromCursorDown))?;
        }
        Ok(output)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.print(&[]);
    }
}

/// Leaves the terminal's cursor at the editor's, and returns the row of that.
fn write_editor(output: &mut Vec<u8>, editor: &Editor, width: u16) -> io::Result<usize> {
    let width = width.saturating_sub(2).max(1);
    let mut drawn = Buffer::empty(Rect::new(0, 0, width, editor.height(width, MAX_EDITOR_HEIGHT)));
    let area = drawn.area;
    let cursor = editor.render(&mut drawn, "", area);
    for (row, cells) in drawn.content.chunks(width.into()).enumerate() {
        let mut text = String::new();
        // A wide character is followed by a cell that it covers.
        while let Some(cell) = cells.get(text.width()).filter(|cell| cell.symbol().width() > 0) {
            text += cell.symbol();
        }
        let lead = Cell::new(if row == 0 { "› " } else { "  " }, ACCENT);
        write!(output, "{}{}", if row == 0 { "" } else { "\r\n" }, output::styled(&lead.and(text.trim_end(), PLAIN)))?;
    }
    if cursor.y + 1 < area.height {
        queue!(output, MoveUp(area.height - cursor.y - 1))?;
    }
    queue!(output, MoveToColumn(2 + cursor.x))?;
    Ok(cursor.y.into())
}

fn how_to_answer(answering: &Answering) -> Cell {
    let more = match answering.question.kind {
        QuestionKind::InPane => " · enter jumps there",
        QuestionKind::Custom => " · ^D detaches",
        _ => " · esc cancels",
    };
    Cell::new(question::hint(&answering.question), WARNING).and(more, MUTED)
}

fn flush(output: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(output)?;
    stdout.flush()
}
