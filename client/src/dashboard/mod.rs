//! The dashboard in the terminal.
//!
//! [`model`] holds what is shown, [`input`] turns keys into changes of it and into [`tasks`] for
//! other threads, and [`view`] draws it. The Saved tab does all that for itself, in [`saved`].
//! The loop here sleeps until a message comes.

mod input;
mod list;
mod model;
mod saved;
mod tasks;
#[cfg(test)]
mod tests;
mod view;
mod widgets;
mod worker;

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::time::Timestamp;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

pub use self::model::Tab;
use self::model::{Exit, Message, Model};
use self::tasks::Workers;
use crate::actions::resume::resume;
use crate::daemon::Daemon;
use crate::terminal::RawMode;
use crate::{caller, program};

/// `pi_options` go to a Pi that is resumed from it.
pub fn run(tab: Tab, client: Option<String>, dirs: SessionDirs, pi_options: &[String]) -> anyhow::Result<()> {
    // A daemon that cannot start says why on an ordinary screen.
    Daemon::connect()?;
    let mut model = Model::new(tab, caller::locate(client), dirs);
    model.saved.pi_options = pi_options.to_vec();
    match show(model)? {
        Exit::Quit => Ok(()),
        Exit::Attach(argv) => Err(program::replace_with_argv(&argv)),
        Exit::Resume(session) => resume(&session, pi_options),
    }
}

fn show(mut model: Model) -> anyhow::Result<Exit> {
    let (sender, messages) = mpsc::channel::<Message>();
    let _raw = RawMode::enter(true, &sender)?;
    let mut terminal = Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(64 * 1024, io::stdout())))?;
    let workers = Workers::start(&sender);
    loop {
        model.now = Timestamp::now();
        terminal.draw(|frame| view::draw(frame, &mut model))?;
        for task in model.take_tasks(Instant::now()) {
            workers.send(task);
        }
        let first = match messages.recv_timeout(model.time_until_redraw()) {
            Ok(first) => Some(first),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(Exit::Quit),
        };
        // A burst is drawn once.
        for item in first.into_iter().chain(messages.try_iter().take(256)) {
            model.apply(item);
            if let Some(exit) = model.exit.take() {
                return Ok(exit);
            }
        }
    }
}
