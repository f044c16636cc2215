//! What the full screens share: the dashboard, the sidebar and the review.

pub mod acting;
pub mod list;
pub mod menu;
pub mod pager;
pub mod widgets;
pub mod worker;

use std::io::{self, BufWriter, Stdout};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::Sender;

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::Event;
use ratatui::{Frame, Terminal};

use crate::terminal::editor::Editor;
use crate::terminal::{RawMode, users_editor};

/// The whole terminal, until this is dropped.
pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    raw: RawMode,
}

impl Screen {
    /// Each event goes to `events`, as for [`RawMode::enter`].
    pub fn enter<M: From<Option<Event>> + Send + 'static>(events: &Sender<M>) -> io::Result<Self> {
        Ok(Self { raw: RawMode::enter(true, events)?, terminal: blank_terminal()? })
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw).map(drop)
    }

    /// Gives the terminal to `command` until that has ended.
    pub fn run(&mut self, command: &mut Command) -> io::Result<ExitStatus> {
        self.lend(|| command.status())?
    }

    /// Has the user change the text of `editor` in their own editor.
    pub fn edit(&mut self, editor: &mut Editor) -> Result<(), String> {
        let edited = self.lend(|| users_editor::edit(&editor.text())).map_err(anyhow::Error::from).flatten();
        edited.map(|text| editor.set_text(&text)).map_err(|error| format!("{error:#}"))
    }

    /// Gives the terminal to whatever `borrower` runs.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        let outcome = self.raw.lend(borrower)?;
        self.terminal = blank_terminal()?;
        Ok(outcome)
    }

    /// See [`RawMode::is_outdated`].
    pub fn is_outdated(&self, event: &Event) -> bool {
        self.raw.is_outdated(event)
    }
}

fn blank_terminal() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 * 1024, io::stdout())))
}
