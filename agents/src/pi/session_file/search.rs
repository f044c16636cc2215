//! Finds text in what was said. The raw bytes are scanned first, and only a line that may match is decoded.

use std::io::{self, Seek};

use super::{CHUNK_BYTES, Role, SessionFile, entry};
use crate::sessions::{Hit, Query};

/// Longer than any match of the longest search, escaped.
const OVERLAP_BYTES: usize = 16 * 1024;

/// A line that the raw scan pointed to, after it was decoded.
struct SearchedLine {
    role: Role,
    snippet: Option<String>,
    /// Where the next line begins.
    end: u64,
}

impl SessionFile {
    /// The first thing said that matches; else whether a name may. `buffer` is only for reuse.
    pub fn search(&self, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        buffer.resize(CHUNK_BYTES, 0);
        let mut from = 0;
        let mut named = false;
        loop {
            let length = self.0.read_at(buffer, from)?;
            let chunk = &buffer[..length];
            let mut at = 0;
            while let Some(found) = chunk.get(at..).and_then(|_| query.raw.find_at(chunk, at)) {
                let start = match memchr::memrchr(b'\n', &chunk[..found.start()]) {
                    Some(line_feed) => from + line_feed as u64 + 1,
                    None => self.line_start(from)?,
                };
                let line = self.search_line(query, start)?;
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

    fn search_line(&self, query: &Query, start: u64) -> io::Result<SearchedLine> {
        let mut reader = self.reader_at(start, 8 * 1024)?;
        let mut window = String::new();
        let mut snippet = None;
        let entry = entry::read(&mut reader, |piece| {
            if snippet.is_none() {
                window.drain(..window.floor_char_boundary(window.len().saturating_sub(OVERLAP_BYTES)));
                window += piece;
                snippet = query.snippet(&window);
            }
        })?;
        Ok(SearchedLine { role: entry.unwrap_or_default().role, snippet, end: reader.stream_position()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(content: &str, text: &str) -> Option<String> {
        let line = format!(r#"{{"type":"message","message":{{"role":"user","content":"{content}"}}}}"#);
        match SessionFile::with_content(line + "\n").search(&Query::new(text).unwrap(), &mut Vec::new()).unwrap()? {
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
