//! Text for people: tables that fit, colours that suit any theme, and times in a few characters.

pub mod chat;
pub mod exit;
pub mod handoffs;
pub mod instances;
pub mod question;
pub mod receipts;
#[cfg(test)]
pub mod samples;
pub mod sessions;
pub mod table;
#[cfg(test)]
mod tests;
pub mod waits;

use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use pictl_protocol::problem::Problem;
use pictl_protocol::text::{sanitize, sanitize_lines};
use serde::Serialize;
use tui_input::Input;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use self::table::Cell;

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

/// Someone's text and a line feed: exact in a pipe, sanitized on a terminal.
pub fn print_text(text: &str) -> io::Result<()> {
    let shown = if io::stdout().is_terminal() { sanitize_lines(text) } else { text.into() };
    writeln!(io::stdout(), "{shown}")
}

/// `1 run`, `2 runs`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A remark on stderr, where it cannot get into a script's input.
pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", sanitize(text));
}

pub fn warn_of_problems(problems: &[Problem]) {
    for problem in problems {
        warn(&problem.message);
    }
}

pub fn warn(message: &str) {
    let _ = writeln!(anstream::stderr(), "{YELLOW}warning:{YELLOW:#} {}", sanitize(message));
}

/// `None` for a pipe or a file, where nothing should be cut.
pub fn terminal_width(output: impl AsFd) -> Option<usize> {
    rustix::termios::tcgetwinsize(output).ok().map(|size| size.ws_col.into()).filter(|&columns| columns > 0)
}

/// The largest whole unit: `40s`, `7m`, `3h`, `12d`.
pub fn short_duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// `940 B`, `1.2 kB`, `35 MB`.
pub fn size(bytes: u64) -> String {
    let units = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().map(|(unit, length)| (unit, bytes as f64 / length)).find(|(_, amount)| *amount >= 1.0) {
        Some((unit, amount)) => format!("{amount:.*} {unit}", usize::from(amount < 10.0)),
        None => format!("{bytes} B"),
    }
}

/// A path with `~` for the home directory.
pub fn tilde(path: &str) -> String {
    let below_home = std::env::home_dir().and_then(|home| std::path::Path::new(path).strip_prefix(home).ok());
    below_home.map_or(path.into(), |rest| format!("~/{}", rest.display()).trim_end_matches('/').into())
}

/// As much of the end of `text` as fits.
pub fn tail(text: &str, width: usize) -> &str {
    let mut used = 0;
    let fits = |(_, grapheme): &(usize, &str)| {
        used += grapheme.width().max(1);
        used <= width
    };
    text.grapheme_indices(true).rev().take_while(fits).last().map_or("", |(start, _)| &text[start..])
}

/// The part of a line being typed that has the cursor in it, and the cursor's column there.
pub fn input_line(input: &Input, width: usize) -> (Cell, usize) {
    let (before, after) = crate::terminal::line_editing::split_at_cursor(input);
    let before = Cell::new(tail(before, width.saturating_sub(1)), PLAIN);
    let cursor = before.width();
    (before.join(Cell::new(after, PLAIN).cut_to(width - cursor)), cursor)
}

/// A line for output that has other escapes in it, and so cannot be filtered as a whole.
pub fn styled(line: &Cell) -> String {
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => line.pieces().map(|(text, _)| text).collect(),
        _ => line.to_string(),
    }
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> anyhow::Result<bool> {
    anyhow::ensure!(io::stdin().is_terminal(), "there is no terminal to ask on; add --yes to go ahead");
    write!(io::stderr(), "{} [y/N] ", sanitize(question))?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
