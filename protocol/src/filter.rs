//! Choosing rows by their words and their status.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::instance::{Attention, Instance};
use crate::profile::Membership;
use crate::status::{Reason, Status, describe};

/// A row passes when it meets every condition given.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Filter {
    /// Words that must each occur, in any case, in its repository, project, branch, name, status, model or location.
    pub text: Option<String>,
    /// The status that it must have.
    pub status: Option<StatusPattern>,
    /// List the rows that match `text` best first. Rows that match alike stay in order of urgency.
    #[serde(default)]
    pub best_first: bool,
}

/// How well a word matches a row, best first.
#[derive(Clone, Copy)]
enum Match {
    WholeWord,
    StartOfWord,
    InsideWord,
    /// In its status, model or place, but in none of its names.
    Elsewhere,
}

impl Filter {
    /// Whether `instance` passes.
    pub fn matches(&self, instance: &Instance) -> bool {
        self.status.is_none_or(|pattern| pattern.matches(instance))
            && self.text.as_deref().is_none_or(|text| rank(instance, text).is_some())
    }
}

/// How well `text` matches a row. Lower is better, and `None` means that a word is missing.
pub fn rank(instance: &Instance, text: &str) -> Option<usize> {
    let Instance { host, repo, project, branch, name, task, .. } = instance;
    let names = fold(&join([host, repo, project, branch, name, task]));
    let all = fold(&search_text(instance));
    let match_of = |word: &str| {
        let mut name_words = names.split(|c: char| !c.is_alphanumeric()).chain(names.split(' '));
        if name_words.clone().any(|found| found == word) || state_words(instance).any(|found| found == word) {
            Some(Match::WholeWord)
        } else if name_words.any(|found| found.starts_with(word)) {
            Some(Match::StartOfWord)
        } else if names.contains(word) {
            Some(Match::InsideWord)
        } else {
            all.contains(word).then_some(Match::Elsewhere)
        }
    };
    fold(text).split_whitespace().map(|word| Some(match_of(word)? as usize)).sum()
}

/// Whether each word of `text` occurs in the [`search_text`] of `instance`. This is how a target matches.
pub fn matches_words(instance: &Instance, text: &str) -> bool {
    let words = fold(&search_text(instance));
    fold(text).split_whitespace().all(|word| words.contains(word))
}

/// The words by which a row can be found. Its `detail` is never among them.
pub fn search_text(instance: &Instance) -> String {
    let status = Some(describe(instance.status, instance.reason));
    let place = instance.place_label();
    let Instance { host, repo, project, branch, name, model, .. } = instance;
    let profile = instance.profile.as_ref().map(Membership::label);
    let agent = (!instance.agent.is_pi()).then(|| instance.agent.as_str().to_owned());
    join([host, repo, project, branch, name, &status, model, &place, &profile, &agent])
}

/// The words that lists use for a state, by which a filter finds it too.
fn state_words(instance: &Instance) -> impl Iterator<Item = &'static str> {
    let words = [
        ("asks", instance.attention == Some(Attention::Dialog)),
        ("unread", instance.unread),
        ("failed", instance.status == Status::Error),
        ("working", instance.status == Status::Running),
        ("idle", StatusPattern::Idle.matches(instance)),
    ];
    words.into_iter().filter_map(|(word, applies)| applies.then_some(word))
}

fn join<const N: usize>(fields: [&Option<String>; N]) -> String {
    fields.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// macOS keeps an accent in a file's name as a character of its own, and a keyboard does not type it so.
fn fold(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}

/// `status`, `status/reason`, or `idle` for any settled state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum StatusPattern {
    /// Ready for a prompt: at the editor, finished, failed or cancelled.
    Idle,
    /// This status, with this reason or with any.
    Is(Status, Option<Reason>),
}

impl StatusPattern {
    /// Whether `instance` is in this state.
    pub fn matches(self, instance: &Instance) -> bool {
        match self {
            Self::Idle => matches!(
                (instance.status, instance.reason),
                (Status::Finished | Status::Error, _)
                    | (Status::Waiting, None | Some(Reason::Editor))
                    | (Status::Stopped, Some(Reason::Cancelled))
            ),
            Self::Is(status, reason) => instance.status == status && (reason.is_none() || reason == instance.reason),
        }
    }

    /// Every pattern there is.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_status = |(status, reasons): (Status, &'static [Reason])| {
            let reasons = reasons.iter().copied().map(Some);
            [None].into_iter().chain(reasons).map(move |reason| Self::Is(status, reason))
        };
        Status::ALL.into_iter().flat_map(of_status).chain([Self::Idle])
    }
}

impl fmt::Display for StatusPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Idle => f.write_str("idle"),
            Self::Is(status, reason) => f.write_str(&describe(status, reason)),
        }
    }
}

impl FromStr for StatusPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::all().find(|pattern| pattern.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| {
            let known: Vec<String> = Self::all().map(String::from).collect();
            format!("{text:?} is not a status; use one of: {}", known.join(", "))
        })
    }
}

impl TryFrom<String> for StatusPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<StatusPattern> for String {
    fn from(pattern: StatusPattern) -> Self {
        pattern.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialog() -> Instance {
        Instance {
            status: Status::Waiting,
            reason: Some(Reason::Dialog),
            name: Some("Überholen".into()),
            project: Some("shop".into()),
            ..Instance::unknown("a".into(), 1)
        }
    }

    #[test]
    fn every_word_must_occur_in_some_field() {
        assert!(matches_words(&dialog(), "ÜBER  dialog sho"));
        assert!(!matches_words(&dialog(), "shop running"));
    }

    #[test]
    fn an_accent_matches_however_it_is_written() {
        let row = Instance { project: Some("Cafe\u{301}".into()), ..dialog() };
        assert!(matches_words(&row, "caf\u{e9}"));
        assert!(matches_words(&dialog(), "U\u{308}ber"));
    }

    #[test]
    fn a_whole_word_ranks_first_and_scattered_letters_do_not_match() {
        let named = |name: &str| Instance { name: Some(name.into()), ..dialog() };
        let in_model = Instance { model: Some("acme/test".into()), ..dialog() };
        let rows = [named("add-test"), named("tests"), named("latest"), in_model, named("the best")];
        assert_eq!(rows.map(|row| rank(&row, "test")), [Some(0), Some(1), Some(2), Some(3), None]);
    }

    #[test]
    fn a_filter_knows_the_words_for_states_but_a_target_does_not_and_neither_reads_the_detail() {
        let row = Instance { unread: true, detail: Some("secret".into()), ..dialog() };
        assert_eq!([rank(&row, "unread"), rank(&dialog(), "unread"), rank(&row, "secret")], [Some(0), None, None]);
        assert!(!matches_words(&row, "unread"));
        assert!(!matches_words(&row, "secret"));
    }

    #[test]
    fn a_dialog_is_waiting_but_not_idle() {
        let matching: Vec<String> =
            StatusPattern::all().filter(|pattern| pattern.matches(&dialog())).map(String::from).collect();
        assert_eq!(matching, ["waiting", "waiting/dialog"]);
    }

    #[test]
    fn a_reason_must_belong_to_its_status() {
        let error = "running/dialog".parse::<StatusPattern>().unwrap_err();
        assert!(error.contains("waiting/dialog"), "{error}");
    }
}
