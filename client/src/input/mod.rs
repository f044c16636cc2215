//! The text that a command is given: its words, its standard input, or both.

pub mod arguments;

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Context, ensure};
use pictl_protocol::methods::MAX_TEXT_BYTES;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::output;
use crate::output::exit::UsageError;

/// Many programs that run commands leave a pipe open, and never write to it.
const MAX_SILENCE: Duration = Duration::from_secs(3);
const BYTE_ORDER_MARK: char = '\u{feff}';
/// A byte-order mark and a last line break do not count against the limit.
const MAX_INPUT_BYTES: usize = BYTE_ORDER_MARK.len_utf8() + MAX_TEXT_BYTES + "\r\n".len();
const TOO_LONG: &str = "the text is over 1 MiB; put it in a file and give the path";

/// Where standard input goes, beside the words.
enum Piped {
    /// As in `pi -p`.
    First,
    Last,
}

/// A message, which must be there. The line breaks at the end of standard input are dropped.
pub fn message(words: &[String]) -> anyhow::Result<String> {
    required(read(words, Piped::First)?)
}

/// A slash command. What is piped in is its last argument, and so can never choose the command.
pub fn command(words: &[String]) -> anyhow::Result<String> {
    required(read(words, Piped::Last)?)
}

fn required(text: Option<String>) -> anyhow::Result<String> {
    let text = match text {
        None if io::stdin().is_terminal() => Some(read_to_end(&stdin()?)?),
        text => text,
    };
    let missing = || UsageError("there is no message; give it as words, or with - on standard input".into());
    within_limit(without_last_breaks(&text.ok_or_else(missing)?).into())
}

/// A first prompt, which may be left out. Nothing is trimmed, not even a last line break.
pub fn first_prompt(words: &[String]) -> anyhow::Result<Option<String>> {
    let prompt = read(words, Piped::First)?.filter(|prompt| !prompt.trim().is_empty());
    ensure!(
        prompt.is_some() || words.is_empty(),
        UsageError("the prompt is empty; leave it out to start without one".into())
    );
    prompt.map(within_limit).transpose()
}

/// An answer to a dialog. Only `-` reads standard input, because more text would make it another answer.
pub fn answer(words: &[String]) -> anyhow::Result<String> {
    if words == ["-"] { message(words) } else { Ok(words.join(" ")) }
}

pub fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// A `-` before or after the words has standard input read, whatever it is.
fn read(words: &[String], place: Piped) -> anyhow::Result<Option<String>> {
    let (words, is_asked_for) = match words {
        [dash, rest @ ..] | [rest @ .., dash] if dash == "-" => (rest, true),
        all => (all, false),
    };
    let input = stdin()?;
    let is_read = is_asked_for || is_meant_for_us(&input, !words.is_empty())?;
    let piped = is_read.then(|| read_to_end(&input)).transpose()?;
    if words.is_empty() {
        return Ok(piped);
    }
    // A prompt such as "$(cat task.md)" has its file's mark.
    let prompt = without_byte_order_mark(&words.join(" ")).to_owned();
    let Some(piped) = piped.filter(|piped| !piped.trim().is_empty()) else { return Ok(Some(prompt)) };
    if !is_asked_for {
        let size = pictl_view::words::size(piped.len() as u64);
        output::note(&format!("pictl: joined standard input ({size}) to the prompt; add </dev/null to leave it out"));
    }
    let piped = without_last_breaks(&piped);
    Ok(Some(match place {
        Piped::First => format!("{piped}\n\n{prompt}"),
        Piped::Last => format!("{prompt}\n\n{piped}"),
    }))
}

/// Without a prompt in the words, a pipe is waited for, since the prompt can be nowhere else.
fn is_meant_for_us(mut input: &File, has_words: bool) -> io::Result<bool> {
    if input.is_terminal() {
        return Ok(false);
    }
    let found = input.metadata()?;
    if found.is_file() {
        // In `while read …; do …; done < list`, the rest of the file is the loop's.
        return Ok(input.stream_position()? == 0);
    }
    if has_words && !has_news(input, Some(MAX_SILENCE))? {
        output::note(
            "pictl: standard input was silent for 3 seconds, and is left out; a - beside the prompt waits for it",
        );
        return Ok(false);
    }
    Ok(true)
}

/// Input that has begun is never cut short, however slow it is.
fn read_to_end(input: &File) -> anyhow::Result<String> {
    let mut patience = Some(MAX_SILENCE).filter(|_| !input.is_terminal());
    if patience.is_none() {
        output::note("Type the text, then Ctrl+D on a line of its own.");
    }
    let mut limited = input.take(MAX_INPUT_BYTES as u64 + 1);
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 64 * 1024];
    while limited.limit() > 0 {
        if !has_news(input, patience)? {
            output::note("pictl: waiting for the end of standard input; add </dev/null to leave it out");
            patience = None;
            continue;
        }
        match limited.read(&mut chunk).context("cannot read standard input")? {
            0 => break,
            length => bytes.extend(&chunk[..length]),
        }
    }
    ensure!(bytes.len() <= MAX_INPUT_BYTES, TOO_LONG);
    let text = String::from_utf8(bytes).context("standard input is not UTF-8 text; convert it, or give its path")?;
    Ok(without_byte_order_mark(&text).into())
}

/// Whether there is something to read, or the end, within `timeout`.
fn has_news(input: &File, timeout: Option<Duration>) -> io::Result<bool> {
    let timeout = timeout.map(Timespec::try_from).transpose().map_err(io::Error::other)?;
    let ready = rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(input, PollFlags::IN)], timeout.as_ref()))?;
    Ok(ready > 0)
}

/// Standard input without a buffer, so that `poll` tells the truth about it.
fn stdin() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

fn without_last_breaks(text: &str) -> &str {
    text.trim_end_matches(['\r', '\n'])
}

fn within_limit(text: String) -> anyhow::Result<String> {
    ensure!(text.len() <= MAX_TEXT_BYTES, TOO_LONG);
    Ok(text)
}
