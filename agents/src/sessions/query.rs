//! Text that is searched for, as it was said and as a line of JSON may spell it.

use pictl_protocol::methods::sessions::MAX_SEARCH_BYTES;
use pictl_protocol::rpc::{Error, ErrorKind};
use regex::{Regex, RegexBuilder, bytes};

const CHARS_BEFORE: usize = 30;
const CHARS_AFTER: usize = 90;

/// A phrase in any case, with any white space between its words.
pub struct Query {
    said: Regex,
    /// Matches wherever `said` would after decoding, and elsewhere too.
    pub(crate) raw: bytes::Regex,
}

/// How a session matches.
pub enum Hit {
    /// What was said, with the words around it.
    Said(String),
    /// The session has, or once had, a name or a label that may match.
    Name,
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

    pub(crate) fn new(text: &str) -> Result<Self, regex::Error> {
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

    /// The first match in `text`, with the words around it.
    pub(crate) fn snippet(&self, text: &str) -> Option<String> {
        self.said.find(text).map(|found| around(text, found.start()))
    }

    pub fn matches(&self, text: &str) -> bool {
        self.said.is_match(text)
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
