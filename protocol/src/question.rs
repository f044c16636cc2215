//! A dialog that an agent is blocked on, as it is shown and answered outside its pane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::InstanceId;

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
    /// Another part follows this one, under another id, and the agent gets all answers with the last; absent if not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_next_part: bool,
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

    /// The reply that a person means by `typed`: an option, an option's number, or free text.
    ///
    /// Only a whole option counts, so that no stray word approves anything.
    pub fn reply_for(&self, typed: &str) -> Option<String> {
        if self.options.is_empty() {
            return Some(typed.into());
        }
        let wanted = typed.trim();
        let exact = self.options.iter().find(|option| *option == typed || *option == wanted);
        let in_any_case = || self.options.iter().find(|option| option.trim().to_lowercase() == wanted.to_lowercase());
        let by_number = || self.options.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        exact.or_else(in_any_case).or_else(by_number).cloned()
    }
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
}
