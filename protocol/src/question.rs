//! A dialog that an agent is blocked on, as it is shown and answered outside its pane.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::InstanceId;

/// The reply to a question that has `always`. It is no option, so nothing that picks among those can give it.
pub const ALWAYS: &str = "Always";

/// What a person is told of a [`Reading`] that is ambiguous.
pub const AMBIGUOUS: &str = "that may mean the options or their numbers; type numbers with a dot, such as 1., 3.";

/// A dialog, whole. In all its text, a character that cannot be seen is spelt out, as `<U+200B>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// Names it to `instances.answer` and `instances.press`. Each key that a custom dialog takes gives
    /// it a new id, which is its first one with a dot and a number.
    pub id: String,
    /// The dialog's title, and on further lines its message. For a custom dialog, it is all that it draws.
    pub text: String,
    /// What may be answered: `Yes` and `No` for a confirmation, none for free text or a custom dialog.
    pub options: Vec<String>,
    /// How the question is answered.
    #[serde(default)]
    pub kind: QuestionKind,
    /// What the reply `Always` would allow from now on, and for how long; absent if the agent does not offer that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub always: Option<String>,
    /// The person's own words may stand in place of an option; absent if not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_text: bool,
    /// The id that the next part will have; absent for the last. The agent gets all the answers with the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_part: Option<String>,
    /// The tool calls that wait on it, whole and latest first. Show them before you take an answer.
    #[serde(default)]
    pub commands: Vec<String>,
    /// The text that an editor dialog starts with.
    pub prefill: Option<String>,
    /// What a custom dialog draws: text, line feeds and colour sequences.
    pub screen: Option<String>,
    /// The agent that asks, which may be a child of the target. The daemon fills this in.
    #[serde(default)]
    pub instance: InstanceId,
    /// A line that names that agent, to show first; absent if it is the target itself. The daemon fills this in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<String>,
}

/// How a question is answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// Answered with `Yes` or `No`.
    Confirm,
    /// Answered with one of its options.
    #[default]
    Select,
    /// Answered with one or more of its options, each on a line of its own.
    Several,
    /// Answered with a line of text.
    Input,
    /// Answered with any text.
    Editor,
    /// Answered with keys, by `instances.press`.
    Custom,
    /// Only in its pane: the trust question, one of Pi's own screens, or a kind from a later release.
    #[serde(other)]
    InPane,
}

/// The part of a question's id that stays the same while its dialog is open. A row has only this part.
pub fn dialog_id(question_id: &str) -> &str {
    question_id.split('.').next().unwrap_or_default()
}

impl Question {
    /// Whether both are of one dialog, which may have taken keys in between.
    pub fn is_same_dialog(&self, other: &Self) -> bool {
        dialog_id(&self.id) == dialog_id(&other.id)
    }

    /// What has a number: the options, and then `Always` if that is offered.
    pub fn choices(&self) -> Vec<&str> {
        self.options.iter().map(String::as_str).chain(self.always.as_ref().map(|_| ALWAYS)).collect()
    }

    /// What a person means by `typed`. Only a whole choice or its number counts, so that no stray word approves anything.
    pub fn read<'a>(&self, typed: &'a str) -> Reading<'a> {
        if self.kind == QuestionKind::Several {
            return self.read_several(typed.trim());
        }
        match self.choice_with_text(typed).or_else(|| self.choice_with_number(typed.trim())) {
            Some(index) => Reading { chosen: vec![index], ..Reading::default() },
            None => Reading { rest: typed.trim(), ..Reading::default() },
        }
    }

    /// What to type for these options: their text, or their numbers where that would be ambiguous.
    pub fn spell(&self, chosen: &[usize]) -> String {
        let text = Vec::from_iter(chosen.iter().filter_map(|index| self.options.get(*index).cloned())).join(", ");
        let numbers = || Vec::from_iter(chosen.iter().map(|index| format!("{}.", index + 1))).join(", ");
        if self.read(&text).is_ambiguous { numbers() } else { text }
    }

    /// The reply that a person means by `typed`: choices, their numbers, or free text.
    pub fn reply_for(&self, typed: &str) -> Option<String> {
        if self.options.is_empty() { Some(typed.into()) } else { self.reply_with(&self.read(typed)) }
    }

    /// `None` if that is no answer to this question.
    pub fn reply_with(&self, Reading { chosen, rest, .. }: &Reading) -> Option<String> {
        let choices = self.choices();
        let own = Some(*rest).filter(|own| !own.is_empty());
        let lines: Vec<_> = chosen.iter().map(|index| choices[*index]).chain(own).collect();
        let has_fitting_count = lines.len() == 1 || lines.len() > 1 && self.kind == QuestionKind::Several;
        (has_fitting_count && (own.is_none() || self.takes_text)).then(|| lines.join("\n"))
    }

    fn choice_with_text(&self, typed: &str) -> Option<usize> {
        let (choices, wanted) = (self.choices(), typed.trim());
        let exact = choices.iter().position(|choice| *choice == typed || *choice == wanted);
        exact.or_else(|| choices.iter().position(|choice| choice.trim().to_lowercase() == wanted.to_lowercase()))
    }

    fn choice_with_number(&self, typed: &str) -> Option<usize> {
        let number: usize = digits_of(typed)?.parse().ok()?;
        number.checked_sub(1).filter(|index| *index < self.choices().len())
    }

    /// Options may be numbers themselves. So either all the digits are options, or all are the numbers of options.
    fn read_several<'a>(&self, typed: &'a str) -> Reading<'a> {
        let as_text = self.read_each(typed, |word| self.choice_with_text(word));
        let as_numbers = self.read_each(typed, |word| match digits_of(word) {
            Some(_) => self.choice_with_number(word),
            None => self.choice_with_text(word),
        });
        match as_text.rest.len().cmp(&as_numbers.rest.len()) {
            Ordering::Less => as_text,
            Ordering::Equal if as_text != as_numbers => Reading { is_ambiguous: true, ..Reading::default() },
            _ => as_numbers,
        }
    }

    /// Spaces or commas part the choices, and the longest that fits is taken, since it may have either in it.
    /// A person's own words need a comma before them, or `2 days` would choose the second option.
    fn read_each<'a>(&self, typed: &'a str, choice_called: impl Fn(&str) -> Option<usize>) -> Reading<'a> {
        let parts = |c: char| c == ',' || c.is_whitespace();
        let mut reading = Reading { rest: typed, ..Reading::default() };
        let mut certain = reading.clone();
        loop {
            let rest = reading.rest;
            let ends =
                self.options.iter().map(|option| option.trim().len()).chain(rest.find(parts)).chain([rest.len()]);
            let is_end =
                |end: &usize| *end > 0 && rest.get(*end..).is_some_and(|it| it.chars().next().is_none_or(parts));
            let fitting = ends.filter(is_end).filter_map(|end| Some((end, choice_called(&rest[..end])?)));
            let Some((end, index)) = fitting.max() else { return certain };
            reading.chosen.retain(|earlier| *earlier != index);
            reading.chosen.push(index);
            reading.rest = rest[end..].trim_start_matches(parts);
            if reading.rest.is_empty() || rest[end..].trim_start().starts_with(',') {
                certain = reading.clone();
            }
        }
    }
}

/// A number may have the dot with which it is listed.
fn digits_of(word: &str) -> Option<&str> {
    Some(word.strip_suffix('.').unwrap_or(word)).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// What has been typed for a question that has options.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading<'a> {
    /// Indexes of the question's choices, in the order in which they were typed.
    pub chosen: Vec<usize>,
    /// What names no choice.
    pub rest: &'a str,
    /// It reads both as some options and as the numbers of others, so nothing is chosen.
    pub is_ambiguous: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_chosen_by_its_whole_text_or_else_its_number() {
        let question =
            Question { options: ["Yes", "Yes, always", "1", "yes"].map(Into::into).into(), ..Question::default() };
        for (typed, expected) in [
            ("YES ", Some("Yes")),
            ("yes", Some("yes")),
            ("2", Some("Yes, always")),
            ("1", Some("1")),
            ("y", None),
            ("0", None),
            ("5", None),
            ("", None),
        ] {
            assert_eq!(question.reply_for(typed).as_deref(), expected, "{typed}");
        }
        assert_eq!(Question::default().reply_for(" 2 ").as_deref(), Some(" 2 "));
    }

    #[test]
    fn always_is_given_only_where_it_is_offered_and_by_its_own_word_or_number() {
        let plain = Question { options: ["Yes", "No"].map(Into::into).into(), ..Question::default() };
        let offering = Question { always: Some("touch *".into()), ..plain.clone() };
        let replies = |question: &Question| ["1", "2", "3", "always", "a"].map(|typed| question.reply_for(typed));
        let [yes, no, always] = ["Yes", "No", "Always"].map(|reply| Some(reply.to_owned()));
        assert_eq!(replies(&plain), [yes.clone(), no.clone(), None, None, None]);
        assert_eq!(replies(&offering), [yes, no, always.clone(), always, None]);
    }

    /// Pi's dashboard reads the same cases.
    #[test]
    fn several_options_and_a_persons_own_words_are_told_apart() {
        #[derive(Deserialize)]
        struct Cases {
            question: Question,
            replies: Vec<(String, Option<String>)>,
        }
        let all: Vec<Cases> = serde_json::from_str(include_str!("../../tests/fixtures/typed-answers.json")).unwrap();
        for Cases { question, replies } in all {
            assert!((0..question.options.len()).all(|at| question.read(&question.spell(&[at])).chosen == [at]));
            for (typed, expected) in replies {
                assert_eq!(question.reply_for(&typed), expected, "{typed}");
            }
        }
    }
}
