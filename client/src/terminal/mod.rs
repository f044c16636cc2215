//! Raw mode, for commands that take over the terminal. It is given back however they end.

pub mod editor;
pub mod git_pager;
pub mod keys;
pub mod line_editing;
pub mod status_line;
pub mod users_editor;

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, KeyCode,
    KeyEvent, KeyModifiers,
};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGURG, SIGWINCH};

/// Tells the thread that reads signals that the terminal is back. A flag could reach it ahead of an earlier Ctrl+C.
const TERMINAL_IS_BACK: i32 = SIGURG;
/// Comes after the last event that was read before the terminal was lent. No terminal is asked to send this one.
const END_OF_EARLIER_EVENTS: Event = Event::FocusGained;
/// On a terminal that has just hung up, a read of keys may never return.
const PAUSES_WITHIN: Duration = Duration::from_secs(2);

/// The terminal is in raw mode until this is dropped.
pub struct RawMode {
    full_screen: bool,
    /// The thread that reads keys sends on such a channel when it has stopped, and waits until that is closed.
    pauses: Sender<SyncSender<()>>,
    is_lent: Arc<AtomicBool>,
    has_earlier_events: Cell<bool>,
}

impl RawMode {
    /// Each event goes to `events`; `None` when a signal, or the terminal's end, says to leave.
    pub fn enter<M: From<Option<Event>> + Send + 'static>(full_screen: bool, events: &Sender<M>) -> io::Result<Self> {
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, TERMINAL_IS_BACK])?;
        let (on_signal, on_key) = (events.clone(), events.clone());
        let (pauses, wanted_pauses) = mpsc::channel();
        let raw = Self { full_screen, pauses, is_lent: Arc::default(), has_earlier_events: Cell::default() };
        let is_lent = raw.is_lent.clone();
        let is_ours = move |signal: &i32| match *signal {
            TERMINAL_IS_BACK => {
                is_lent.store(false, Ordering::Relaxed);
                false
            }
            // Ctrl+C in a program that has the terminal is meant for that program.
            SIGINT | SIGQUIT => !is_lent.load(Ordering::Relaxed),
            _ => true,
        };
        thread::spawn(move || signals.forever().filter(is_ours).try_for_each(|_| on_signal.send(None.into())).is_ok());
        // A release build aborts on a panic, and drops nothing.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave(full_screen);
            report(panic);
        }));

        take(full_screen)?;
        thread::spawn(move || {
            while let Ok(event) = event::read() {
                if on_key.send(Some(event).into()).is_err() {
                    return;
                }
                for pause in wanted_pauses.try_iter() {
                    // One read may have brought more events than the one that was sent.
                    while event::poll(Duration::ZERO).unwrap_or(false) && event::read().is_ok() {}
                    while pause.send(()).is_ok() {}
                    let _ = on_key.send(Some(END_OF_EARLIER_EVENTS).into());
                }
            }
            let _ = on_key.send(None.into());
        });
        Ok(raw)
    }

    /// Gives the terminal, with every key, to whatever `borrower` runs.
    pub fn lend<T>(&self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        let _paused = self.pause_reading();
        self.has_earlier_events.set(true);
        self.is_lent.store(true, Ordering::Relaxed);
        leave(self.full_screen);
        let outcome = borrower();
        take(self.full_screen)?;
        signal_hook::low_level::raise(TERMINAL_IS_BACK)?;
        Ok(outcome)
    }

    /// No key is read until the result is dropped.
    fn pause_reading(&self) -> Receiver<()> {
        let (pause, paused) = mpsc::sync_channel(0);
        // Only an event wakes the thread that reads keys, and a change of size is one.
        if self.pauses.send(pause).is_ok() && is_interactive() && signal_hook::low_level::raise(SIGWINCH).is_ok() {
            let _ = paused.recv_timeout(PAUSES_WITHIN);
        }
        paused
    }

    /// Whether to drop `event`. A key that was read just before the terminal was lent was meant for the borrower.
    pub fn is_outdated(&self, event: &Event) -> bool {
        self.has_earlier_events.replace(self.has_earlier_events.get() && *event != END_OF_EARLIER_EVENTS)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        // The pause never ends: what is typed from now on is for the shell.
        std::mem::forget(self.pause_reading());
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

fn take(full_screen: bool) -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnableBracketedPaste)?;
    if full_screen {
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
    }
    Ok(())
}

fn leave(full_screen: bool) {
    // The terminal may be gone.
    if full_screen {
        let _ = execute!(io::stdout(), DisableMouseCapture);
    }
    let _ = execute!(io::stdout(), DisableBracketedPaste);
    // Whoever sees the old screen may type at once, and an Enter that comes in raw mode ends no line.
    let _ = terminal::disable_raw_mode();
    if full_screen {
        let _ = execute!(io::stdout(), LeaveAlternateScreen);
    }
    let _ = execute!(io::stdout(), Show);
}
