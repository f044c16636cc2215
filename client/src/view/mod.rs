//! Text for people: tables that fit, colours that suit any theme, and times in a few characters.

pub mod instances;
pub mod table;

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use pictl_protocol::problem::Problem;
use pictl_protocol::text::inert;
use serde::Serialize;

// The terminal's own colours, which its theme has made readable.
pub const PLAIN: Style = Style::new();
pub const DIM: Style = PLAIN.dimmed();
pub const BOLD: Style = PLAIN.bold();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();

/// Like `println!`, but a closed pipe is an error to return, and styles are dropped when unwanted.
macro_rules! say {
    ($($text:tt)*) => {
        std::io::Write::write_all(&mut anstream::stdout(), (format!($($text)*) + "\n").as_bytes())
    };
}
pub(crate) use say;

/// One JSON value on one line of stdout.
pub fn print_json(value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}

/// A remark on stderr, where it cannot get into a script's input.
pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", inert(text));
}

pub fn warn_of(problems: &[Problem]) {
    for problem in problems {
        let _ = writeln!(anstream::stderr(), "{YELLOW}warning:{YELLOW:#} {}", inert(&problem.message));
    }
}

/// `None` for a pipe or a file, where nothing should be cut.
pub fn terminal_width(output: impl AsFd) -> Option<usize> {
    rustix::termios::tcgetwinsize(output).ok().map(|size| size.ws_col.into()).filter(|&columns| columns > 0)
}

/// The largest whole unit: `40s`, `7m`, `3h`, `12d`.
pub fn brief(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
