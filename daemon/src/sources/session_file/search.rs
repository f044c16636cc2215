//! Finds text in what was said. The raw bytes are scanned first, and only a line that may match is decoded.

use std::io::{self, Seek};

use pictl_protocol::methods::sessions::MAX_SEARCH_BYTES;
use pictl_protocol::rpc::{Error, ErrorKind};
use regex::{Regex, RegexBuilder, bytes};

use super::{CHUNK_BYTES, Role, SessionFile, entry};

/// Longer than any match of the longest search, escaped.
const OVERLAP_BYTES: usize = 16 * 1024;
const CHARS_BEFORE: usize = 30;
const CHARS_AFTER: usize = 90;

/// A phrase in any case, with any white space between its words.
pub struct Query {
    said: Regex,
    /// Matches wherever `said` would after decoding, and elsewhere too.
    raw: bytes::Regex,
}

/// How a session matches.
pub enum Hit {
    /// With the words around it.
    Said(String),
    /// The session has, or once had, a name or a label that may match.
    Name,
}

/// A line that the raw scan pointed to, after it was decoded.
struct SearchedLine {
    role: Role,
    snippet: Option<String>,
    /// Where the next line begins.
    end: u64,
}

impl Query {
    /// The query for a request's `search`; `None` if that has no text.
    pub fn from_request(text: Option<&str>) -> Result<Option<Self>, Error> {
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        Self::check_length(text)?;
        Self::new(text).map(Some).map_err(|_| too_long_error())
    }

    pub fn check_length(text: &str) -> Result<(), Error> {
        if text.len() > MAX_SEARCH_BYTES { Err(too_long_error()) } else { Ok(()) }
    }

    pub(super) fn new(text: &str) -> Result<Self, regex::Error> {
        let words = || text.split_whitespace();
        let said = words().map(regex::escape).collect::<Vec<_>>().join(r"\s+");
        let raw: Vec<String> = words().map(|word| word.chars().map(as_written).collect()).collect();
        Ok(Self {
            said: RegexBuilder::new(&said).case_insensitive(true).build()?,
            raw: bytes::RegexBuilder::new(&raw.join(r"(?:\s|\\[nrtf]|\\u[0-9a-f]{4})+"))
                .case_insensitive(true)
                .build()?,
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.said.is_match(text)
    }

    /// The first thing said that matches; else whether a name may. `buffer` is only for reuse.
    pub fn search(&self, file: &SessionFile, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        buffer.resize(CHUNK_BYTES, 0);
        let mut from = 0;
        let mut named = false;
        loop {
            let length = file.0.read_at(buffer, from)?;
            let chunk = &buffer[..length];
            let mut at = 0;
            while let Some(found) = chunk.get(at..).and_then(|_| self.raw.find_at(chunk, at)) {
                let start = match memchr::memrchr(b'\n', &chunk[..found.start()]) {
                    Some(line_feed) => from + line_feed as u64 + 1,
                    None => file.line_start(from)?,
                };
                let line = self.search_line(file, start)?;
                match (line.role, line.snippet) {
                    (Role::User | Role::Assistant, Some(snippet)) => return Ok(Some(Hit::Said(snippet))),
                    _ => named |= matches!(line.role, Role::Name | Role::Label),
                }
                at = (line.end.saturating_sub(from) as usize).max(found.start() + 1);
            }
            if length < buffer.len() {
                return Ok(named.then_some(Hit::Name));
            }
            from += at.max(length - OVERLAP_BYTES) as u64;
        }
    }

    fn search_line(&self, file: &SessionFile, start: u64) -> io::Result<SearchedLine> {
        let mut reader = file.reader_at(start, 8 * 1024)?;
        let mut window = String::new();
        let mut snippet = None;
        let entry = entry::read(&mut reader, |piece| {
            if snippet.is_none() {
                window.drain(..window.floor_char_boundary(window.len().saturating_sub(OVERLAP_BYTES)));
                window += piece;
                snippet = self.said.find(&window).map(|found| around(&window, found.start()));
            }
        })?;
        Ok(SearchedLine { role: entry.unwrap_or_default().role, snippet, end: reader.stream_position()? })
    }
}

fn too_long_error() -> Error {
    Error::new(ErrorKind::TooLarge, "the search is over 1,000 bytes; search for a part of it")
}

/// Each way in which JSON may spell a character, in either case.
fn as_written(c: char) -> String {
    let plain = regex::escape(c.encode_utf8(&mut [0; 4]));
    if c.is_ascii_alphanumeric() {
        return plain;
    }
    let escaped = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\u{unit:04x}")).collect();
    let mut forms: Vec<String> = c.to_lowercase().chain(c.to_uppercase()).chain([c]).map(escaped).collect();
    forms.extend(matches!(c, '"' | '\\' | '/').then(|| format!(r"\\{plain}")));
    format!("(?:{plain}|{})", forms.join("|"))
}

fn around(text: &str, at: usize) -> String {
    let start = text[..at].char_indices().rev().nth(CHARS_BEFORE).map_or(0, |(start, _)| start);
    let end = text[at..].char_indices().nth(CHARS_AFTER).map_or(text.len(), |(length, _)| at + length);
    let words = text[start..end].split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{}{words}{}", if start > 0 { "…" } else { "" }, if end < text.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(content: &str, text: &str) -> Option<String> {
        let line = format!(r#"{{"type":"message","message":{{"role":"user","content":"{content}"}}}}"#);
        match Query::new(text).unwrap().search(&SessionFile::with_content(line + "\n"), &mut Vec::new()).unwrap()? {
            Hit::Said(snippet) => Some(snippet),
            Hit::Name => None,
        }
    }

    #[test]
    fn what_was_said_matches_however_it_is_spelt() {
        for (content, text) in [
            ("ПРИВЕТ", "привет"),
            (r"\u00c9t\u00e9 \ud83d\ude00", "été 😀"),
            (r#"say \"a\\b\/c\""#, r#""a\b/c""#),
            (r"two\n  lines", "two lines"),
            ("a.*b", ".*"),
        ] {
            assert!(found(content, text).is_some(), "{text}");
        }
    }

    #[test]
    fn keys_and_escapes_do_not() {
        for text in ["role", "user", "nb", "u00e9", ".*"] {
            assert_eq!(found(r"a\nb\u00e9", text), None, "{text}");
        }
    }

    #[test]
    fn a_match_is_found_wherever_the_chunks_end() {
        for length in (CHUNK_BYTES - 70..CHUNK_BYTES - 40).chain([5 * CHUNK_BYTES]) {
            let snippet = found(&format!("{} needle", "x".repeat(length)), "NEEDLE").unwrap();
            assert!(snippet.starts_with("…x") && snippet.ends_with(" needle"), "{snippet}");
        }
    }
}
