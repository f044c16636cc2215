//! Text that has been typed: what is still to be sent, and the earlier prompts that the editor brings back.

use std::collections::BTreeMap;

use pictl_protocol::methods::actions::Answers;

use super::Attempt;

#[derive(Default)]
pub struct Drafts {
    /// As they were when the screen opened.
    pub inherited: BTreeMap<String, Answers>,
    /// Those that have changed since. One that has been sent has no answers.
    pub changed: BTreeMap<String, Answers>,
    /// The newest is last.
    pub earlier: Vec<String>,
}

impl Drafts {
    pub fn get(&self, name: &str) -> Option<&Answers> {
        self.changed.get(name).or(self.inherited.get(name))
    }

    /// Keeps what has been typed for `attempt`, in place of its earlier draft.
    pub fn keep(&mut self, attempt: &Attempt) {
        self.set(attempt, attempt.typed().map(|_| attempt.form.answers()).unwrap_or_default());
    }

    /// Its text is being sent.
    pub fn spend(&mut self, attempt: &Attempt) {
        self.set(attempt, Answers::new());
    }

    pub fn remember(&mut self, text: &str) {
        self.earlier.retain(|earlier| earlier != text);
        self.earlier.push(text.into());
    }

    fn set(&mut self, attempt: &Attempt, answers: Answers) {
        if let Some(text) = attempt.typed().filter(|_| attempt.form.first().is_some_and(|ask| ask.is_multiline)) {
            self.remember(text);
        }
        let Some(name) = attempt.offer.draft.clone() else { return };
        // A draft that was never seen here, such as that of a start which has failed since, is not this one's to forget.
        if answers.is_empty() && !self.inherited.contains_key(&name) {
            self.changed.remove(&name);
        } else {
            self.changed.insert(name, answers);
        }
    }
}
