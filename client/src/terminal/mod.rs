//! Raw mode, for commands that take over the terminal. It is given back however they end.

pub mod git_pager;
pub mod line_editing;
pub mod status_line;

use std::io::{self, IsTerminal};
use std::sync::mpsc::Sender;
use std::thread;

use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, KeyCode,
    KeyEvent, KeyModifiers,
};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// The terminal is in raw mode until this is dropped.
pub struct RawMode {
    full_screen: bool,
}

impl RawMode {
    /// Each event goes to `events`; `None` when a signal, or the terminal's end, says to leave.
    pub fn enter<M: From<Option<Event>> + Send + 'static>(full_screen: bool, events: &Sender<M>) -> io::Result<Self> {
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let on_signal = events.clone();
        let on_key = events.clone();
        thread::spawn(move || signals.forever().try_for_each(|_| on_signal.send(None.into())).is_ok());
        // A release build aborts on a panic, and drops nothing.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave(full_screen);
            report(panic);
        }));

        terminal::enable_raw_mode()?;
        let raw = Self { full_screen };
        execute!(io::stdout(), EnableBracketedPaste)?;
        if full_screen {
            execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        }
        thread::spawn(move || {
            while let Ok(event) = event::read() {
                if on_key.send(Some(event).into()).is_err() {
                    return;
                }
            }
            let _ = on_key.send(None.into());
        });
        Ok(raw)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        leave(self.full_screen);
    }
}

/// Whether a person can both type and see.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// The letter that was typed with Ctrl.
pub fn control(key: &KeyEvent) -> Option<char> {
    match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => Some(letter),
        _ => None,
    }
}

fn leave(full_screen: bool) {
    // The terminal may be gone.
    if full_screen {
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen);
    }
    let _ = execute!(io::stdout(), DisableBracketedPaste, Show);
    let _ = terminal::disable_raw_mode();
}
