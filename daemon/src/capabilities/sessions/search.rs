//! What a request searches for, and whether a session has all of it.

use std::cmp::Reverse;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pictl_agents::sessions::{Hit, Query, SavedFile};
use pictl_protocol::methods::sessions::{ListSessions, SavedSession};
use pictl_protocol::rpc::Error;

use crate::blocking::Disk;

pub struct Search {
    terms: Vec<Term>,
    /// The term that a file last lacked. The next file is likely to lack it too, so it is tried first.
    last_missing: AtomicUsize,
}

struct Term {
    phrase: Query,
    /// A generated label counts for `words`, but not for `search`.
    may_be_in_label: bool,
}

/// How a file has each of a search's terms, in their order.
pub struct Hits(Vec<Hit>);

impl Search {
    /// `None` if the request searches for nothing.
    pub fn of(request: &ListSessions) -> Result<Option<Self>, Error> {
        let words = request.words.as_deref().unwrap_or_default();
        Query::check_length(words)?;
        let mut terms = Vec::new();
        let phrase = Query::from_request(request.search.as_deref())?;
        terms.extend(phrase.map(|phrase| Term { phrase, may_be_in_label: false }));
        for word in split_words(words) {
            let phrase = Query::from_request(Some(&word))?;
            terms.extend(phrase.map(|phrase| Term { phrase, may_be_in_label: true }));
        }
        Ok((!terms.is_empty()).then(|| Self { terms, last_missing: AtomicUsize::new(0) }))
    }

    /// `None` as soon as a term is missing, so most files are read once however many terms there are.
    pub fn hits_in(&self, disk: &Disk, file: &SavedFile, buffer: &mut Vec<u8>) -> io::Result<Option<Hits>> {
        let first = self.last_missing.load(Relaxed);
        let mut hits = Vec::new();
        for at in (first..self.terms.len()).chain(0..first) {
            let Some(hit) = file.search(disk, &self.terms[at].phrase, buffer)? else {
                self.last_missing.store(at, Relaxed);
                return Ok(None);
            };
            hits.push(hit);
        }
        hits.rotate_right(first);
        Ok(Some(Hits(hits)))
    }

    /// The session with its snippet; `None` if a term was only in a name that it no longer has.
    pub fn confirm(&self, hits: Hits, session: SavedSession) -> Option<SavedSession> {
        let mut snippets = Vec::new();
        for (term, hit) in self.terms.iter().zip(hits.0) {
            match hit {
                Hit::Said(snippet) => snippets.push(snippet),
                Hit::Name if term.is_in_name(&session) => {}
                Hit::Name => return None,
            }
        }
        let terms_shown = |snippet: &String| self.terms.iter().filter(|term| term.phrase.matches(snippet)).count();
        let snippet = snippets.into_iter().min_by_key(|snippet| Reverse(terms_shown(snippet)));
        Some(SavedSession { snippet, ..session })
    }
}

impl Term {
    fn is_in_name(&self, session: &SavedSession) -> bool {
        let label = session.label.as_ref().filter(|_| self.may_be_in_label);
        session.name.as_ref().or(label).is_some_and(|name| self.phrase.matches(name))
    }
}

/// Splits at white space, except between double quotes. Each word or phrase is given once.
///
/// Only a quote at the start of a word opens a phrase. One that is not closed yet runs to the end.
pub fn split_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (word, after) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        let word = word.trim().to_owned();
        if !word.is_empty() && !words.contains(&word) {
            words.push(word);
        }
        rest = after.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_make_a_phrase_only_at_the_start_of_a_word() {
        assert_eq!(split_words(" a\u{3000}b  a "), ["a", "b"]);
        assert_eq!(split_words(r#"a "b c" d "e f"#), ["a", "b c", "d", "e f"]);
        assert_eq!(split_words(r#"3.5" disk "" " ""#), ["3.5\"", "disk"]);
    }
}
