//! Choosing rows by their words and their status.

use pictl_agents::about;
use pictl_protocol::filter::{Filter, StatusPattern};
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::profile::Membership;
use pictl_protocol::status::{Status, describe};
use unicode_normalization::UnicodeNormalization;

use crate::list::cells;
use crate::tasks;

/// How well a word matches a row, best first.
#[derive(Clone, Copy)]
enum Match {
    WholeWord,
    StartOfWord,
    InsideWord,
    /// In its status, model, place or the standing of its work, but in none of its names.
    Elsewhere,
}

pub fn passes(instance: &Instance, filter: &Filter) -> bool {
    filter.status.is_none_or(|pattern| pattern.matches(instance))
        && filter.text.as_deref().is_none_or(|text| rank(instance, text).is_some())
}

/// How well `text` matches a row. Lower is better, and `None` means that a word is missing.
pub fn rank(instance: &Instance, text: &str) -> Option<usize> {
    let Instance { host, repo, project, subfolder, branch, name, task, .. } = instance;
    let names = fold(&join([host, repo, project, subfolder, branch, name, task]));
    let all = fold(&search_text(instance));
    let pane = cells::pane(instance).text();
    let position = position(instance).unwrap_or_default();
    let filter = fold(text);
    let match_of = |word: &str| {
        let mut name_words = names.split(|c: char| !c.is_alphanumeric()).chain(names.split(' '));
        if name_words.clone().chain([pane.as_str(), position.as_str()]).any(|found| found == word)
            || state_words(instance).any(|found| found == word)
        {
            Some(Match::WholeWord)
        } else if name_words.any(|found| found.starts_with(word)) {
            Some(Match::StartOfWord)
        } else if names.contains(word) {
            Some(Match::InsideWord)
        } else {
            let is_of_work = instance.work.as_ref().is_some_and(|work| tasks::is_found_by(work, word, &filter));
            (is_of_work || all.contains(word)).then_some(Match::Elsewhere)
        }
    };
    filter.split_whitespace().map(|word| Some(match_of(word)? as usize)).sum()
}

/// Whether each word of `text` occurs in the [`search_text`] of `instance`. This is how a target matches.
pub fn matches_words(instance: &Instance, text: &str) -> bool {
    let words = fold(&search_text(instance));
    fold(text).split_whitespace().all(|word| words.contains(word) || position(instance).is_some_and(|at| at == word))
}

/// Its pane as `session:window.pane`. Only the whole of that matches, or `a:1.1` would find `a:1.10`.
fn position(instance: &Instance) -> Option<String> {
    let at = instance.tmux.as_ref()?;
    Some(fold(&format!("{}:{}.{}", at.session, at.window_index, at.pane_index?)))
}

/// The words by which a row can be found. Its `detail` is never among them.
fn search_text(instance: &Instance) -> String {
    let status = Some(describe(instance.status, instance.reason));
    let place = instance.place_label();
    let Instance { host, repo, project, subfolder, branch, name, model, .. } = instance;
    let profile = instance.profile.as_ref().map(Membership::label);
    let agent = (!about(&instance.agent).is_default).then(|| instance.agent.as_str().to_owned());
    join([host, repo, project, subfolder, branch, name, &status, model, &place, &profile, &agent])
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
pub fn fold(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}

#[cfg(test)]
mod tests {
    use pictl_protocol::status::Reason;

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
    fn a_subfolder_is_a_name_and_a_panes_id_matches_only_whole() {
        let mut row = crate::samples::rows().into_iter().find(|row| row.tmux.is_some()).unwrap().as_ref().clone();
        row.subfolder = Some("packages/invoices".into());
        row.tmux.as_mut().unwrap().pane = "%31".into();
        assert_eq!(["invoices", "%31", "%3"].map(|word| rank(&row, word)), [Some(0), Some(0), None]);
        assert!(matches_words(&row, "invoices"));
    }

    #[test]
    fn a_pane_is_found_by_its_position_as_tmux_writes_it() {
        let mut row = crate::samples::rows().into_iter().find(|row| row.tmux.is_some()).unwrap().as_ref().clone();
        let at = row.tmux.as_mut().unwrap();
        (at.session, at.window_index, at.pane_index) = ("Beta".into(), 1, Some(10));
        let words = ["beta:1", "beta:1.10", "beta:1.1", "beta:1.0"];
        assert_eq!(words.map(|word| rank(&row, word).is_some()), [true, true, false, false]);
        assert_eq!(words.map(|word| matches_words(&row, word)), [true, true, false, false]);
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
}
