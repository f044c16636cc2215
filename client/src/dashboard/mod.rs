//! The dashboard in the terminal.
//!
//! [`model`] holds what is shown, [`input`] turns keys into changes of it and into [`tasks`] for
//! other threads, and [`view`] draws it. The loop here sleeps until one of them has news.

mod input;
mod model;
mod tasks;
mod view;

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use pictl_protocol::methods::sessions::Shelf;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

pub use self::model::Tab;
use self::model::{Exit, Model, News};
use self::tasks::Workers;
use crate::commands::resume;
use crate::daemon::Daemon;
use crate::terminal::Raw;
use crate::{caller, program};

/// `pi_options` go to a Pi that is resumed from it.
pub fn run(tab: Tab, client: Option<String>, shelf: Shelf, pi_options: &[String]) -> anyhow::Result<()> {
    // A daemon that cannot start says why on an ordinary screen.
    Daemon::connect()?;
    match show(Model::new(tab, caller::locate(client), shelf))? {
        Exit::Quit => Ok(()),
        Exit::Attach(argv) => Err(program::replace_with_argv(&argv)),
        Exit::Resume(session) => resume::open(&session, pi_options),
    }
}

fn show(mut model: Model) -> anyhow::Result<Exit> {
    let (sender, news) = mpsc::channel::<News>();
    let _raw = Raw::enter(true, &sender)?;
    let mut terminal = Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(64 * 1024, io::stdout())))?;
    let workers = Workers::start(&sender);
    loop {
        terminal.draw(|frame| view::draw(frame, &mut model))?;
        model.take_tasks(Instant::now()).into_iter().for_each(|task| workers.give(task));
        let first = match news.recv_timeout(model.rest()) {
            Ok(first) => Some(first),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(Exit::Quit),
        };
        // A burst is drawn once.
        for item in first.into_iter().chain(news.try_iter().take(256)) {
            model.apply(item);
            if let Some(exit) = model.exit.take() {
                return Ok(exit);
            }
        }
    }
}
