//! Finds text in what was said. The raw bytes are scanned first, and only a line that may match is decoded.

use std::io::{self, BufRead};

use memchr::{memmem, memrchr};

use super::{CHUNK_BYTES, Lines, Pace, Reader, Role};
use crate::sessions::{Hit, Query};

/// Longer than any match of the longest search, escaped.
const OVERLAP_BYTES: usize = 16 * 1024;

impl Lines<'_> {
    /// The first thing said that matches; else whether a name may. `buffer` is only for reuse.
    pub fn search(&self, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        self.search_if_known(query, buffer, || Ok(()))
    }

    /// The same, but that `check` must pass if the start has none of the format's marks.
    pub fn search_if_known(
        &self,
        query: &Query,
        buffer: &mut Vec<u8>,
        check: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Option<Hit>> {
        buffer.resize(CHUNK_BYTES, 0);
        let mut reader = Reader::new(self.source, 0, buffer);
        let start = reader.fill_buf()?;
        if !self.format.marks.iter().any(|mark| memmem::find(start, mark.as_bytes()).is_some()) {
            check()?;
        }
        let mut line_start = 0;
        let mut named = false;
        loop {
            let from = reader.position();
            let chunk = reader.fill_buf()?;
            let (found, end) = (query.raw.find(chunk).map(|found| found.start()), from + chunk.len() as u64);
            if let Some(line_feed) = memrchr(b'\n', &chunk[..found.unwrap_or(chunk.len())]) {
                line_start = from + line_feed as u64 + 1;
            }
            if found.is_some() {
                reader.go_to(line_start);
                match self.search_line(query, &mut reader)? {
                    (Role::User | Role::Assistant, Some(snippet)) => return Ok(Some(Hit::Said(snippet))),
                    (role, _) => named |= matches!(role, Role::Name | Role::Label),
                }
                line_start = reader.position();
            } else if reader.holds_the_end() {
                return Ok(named.then_some(Hit::Name));
            } else {
                reader.start_over_at(line_start.max(end - OVERLAP_BYTES as u64));
            }
        }
    }

    /// Decodes a line that the raw scan has pointed to.
    fn search_line(&self, query: &Query, reader: &mut Reader) -> io::Result<(Role, Option<String>)> {
        let mut window = String::new();
        let mut snippet = None;
        let entry = self.format.read(reader, Pace::Hurried, &mut |piece| {
            if snippet.is_none() {
                window.drain(..window.floor_char_boundary(window.len().saturating_sub(OVERLAP_BYTES)));
                window += piece;
                snippet = query.snippet(&window);
            }
        })?;
        Ok((entry.unwrap_or_default().role, snippet))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pi::session_file::SessionFile;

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
