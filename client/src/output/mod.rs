//! Printing for people and for scripts. What is said of an agent comes from [`pictl_view`].

pub mod exit;
pub mod handoffs;
pub mod instances;
pub mod sessions;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

use pictl_protocol::methods::instances::UnsentText;
use pictl_protocol::problem::Problem;
use pictl_protocol::text::{sanitize, sanitize_lines};
use pictl_view::consent::{self, Consent};
use pictl_view::table::Table;
use pictl_view::{Cell, PLAIN, WARNING, receipts};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use serde::Serialize;
use tui_input::Input;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const CANCEL_CHECK_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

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

/// The lines go out in one write, so that a long list costs one system call.
pub fn write_lines<'a>(output: &mut impl Write, lines: impl IntoIterator<Item = &'a Cell>) -> io::Result<()> {
    output.write_all(lines.into_iter().map(|line| format!("{line}\n")).collect::<String>().as_bytes())
}

pub fn print_table(table: &Table) -> io::Result<()> {
    write_lines(&mut anstream::stdout(), &table.lines(terminal_width(io::stdout())))
}

/// Prints on stderr the text that has ended with an agent, so that it is not lost.
pub fn note_dropped(dropped: &[UnsentText], agent: &str) {
    if !dropped.is_empty() {
        note(&format!("pictl: dropped {} of {agent}:", receipts::unsent(dropped)));
        receipts::quoted(dropped).iter().for_each(|line| note(line));
    }
}

/// A remark on stderr, where it cannot get into a script's input.
pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", sanitize(text));
}

/// As [`note`], for a line that has been made safe already, and keeps its colours.
pub fn note_styled(line: &str) {
    let reset = if line.contains('\x1b') { "\x1b[0m" } else { "" };
    let _ = writeln!(anstream::stderr(), "{line}{reset}");
}

pub fn warn_of_problems(problems: &[Problem]) {
    for problem in problems {
        warn(&problem.message);
    }
}

pub fn warn(message: &str) {
    let _ = writeln!(anstream::stderr(), "{WARNING}warning:{WARNING:#} {}", sanitize(message));
}

/// `None` for a pipe or a file, where nothing should be cut.
pub fn terminal_width(output: impl AsFd) -> Option<usize> {
    rustix::termios::tcgetwinsize(output).ok().map(|size| size.ws_col.into()).filter(|&columns| columns > 0)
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
        anstream::ColorChoice::Never => line.text(),
        _ => line.to_string(),
    }
}

/// Shows what would be lost, and asks on the terminal unless the user has agreed already.
pub fn confirm(consent: &Consent, is_agreed: bool) -> anyhow::Result<bool> {
    if is_agreed {
        consent.lines.iter().for_each(|line| note(line));
        return Ok(true);
    }
    confirm_while(consent, &|| true)
}

/// Asks on the terminal, for a command that catches Ctrl+C itself.
pub fn confirm_while(Consent { lines, question }: &Consent, is_wanted: &dyn Fn() -> bool) -> anyhow::Result<bool> {
    lines.iter().for_each(|line| note(line));
    anyhow::ensure!(io::stdin().is_terminal(), "there is no terminal to ask on; add --yes to go ahead");
    write!(io::stderr(), "{} [y/N] ", sanitize(question))?;
    let stdin = io::stdin();
    while retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&CANCEL_CHECK_INTERVAL)))? == 0 {
        anyhow::ensure!(is_wanted(), "it was cancelled");
    }
    Ok(consent::is_yes(&stdin.lines().next().transpose()?.unwrap_or_default()))
}
