//! `actions.*`: doing what a row offers, with whatever has to be asked first.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::keys::ListCommand;
use crate::ids::InstanceId;

messages! {
    method "actions.run": RunAction => Step;
}

/// What is known for an action, by name.
pub type Answers = BTreeMap<String, String>;

/// Runs an action as far as its answers allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunAction {
    /// The offer's `action`.
    pub action: String,
    /// The whole id of the row that it is for.
    pub id: Option<InstanceId>,
    /// The `answers` of the offer or of the last step, and what was typed for each of its `asks`.
    #[serde(default)]
    pub answers: Answers,
}

/// How far an action has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// The action has ended.
    Done {
        /// What the action came to. Null if the person declined, and nothing was done.
        message: Option<String>,
        /// Further lines, such as text that was dropped.
        details: Vec<String>,
        /// It was for several, and has failed for some of them; absent if not.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        has_failed: bool,
    },
    /// Nothing has been done yet. Ask this, then call again.
    Ask(Asking),
}

/// What to ask a person before the next call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Asking {
    /// What is known already. Send it back with the new answers.
    pub answers: Answers,
    /// What to ask for. Any after the first is a field of its form.
    pub asks: Vec<Ask>,
}

/// Something for a person to type. It ends with Enter, so that no single stray key agrees to anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ask {
    /// The answer's name.
    pub name: String,
    /// The text that the line begins with.
    pub text: String,
    /// A few words before the line.
    pub label: String,
    /// What to type, shown while the line is empty.
    pub hint: String,
    /// Lines to show meanwhile, such as what would be lost.
    pub warning: Vec<String>,
    /// Whether the line asks for a yes. Any other answer is the person's own text: offer it again if the action fails.
    pub is_consent: bool,
    /// Whether it is a prompt, which may have several lines; absent if not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_multiline: bool,
    /// Whether it may be passed by; absent if not. Its `hint` is then what holds while it is empty.
    ///
    /// The action `choices` takes the answers so far, and asks for the same fields with the true defaults and choices.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_field: bool,
    /// Whether typing begins in this field; absent if not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_cursor: bool,
    /// Some of the texts that the field takes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
}

/// An action, as one row offers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    /// The action's name.
    pub action: String,
    /// The command that gives it in a dashboard. `views.keys` has each command's keys.
    pub command: Option<ListCommand>,
    /// A word or two for it.
    pub label: String,
    /// Who carries it out.
    pub by: Performer,
    /// Why the action does not work on this row. Leave it out of hints, and say this if its key is pressed.
    pub refusal: Option<String>,
    /// What to show while it runs, if it takes long.
    pub progress: Option<String>,
    /// Whether a consent may follow. Until the next step comes, take no key but the one for leaving.
    pub may_ask: bool,
    /// Whether its key is ignored just after the row's question has changed, since it may have been meant for the old one.
    pub is_guarded: bool,
    /// The name under which its unsent text is kept; absent if none is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
    /// What to ask before the first call. A front end that does not is asked by that call.
    #[serde(flatten)]
    pub asking: Asking,
}

/// Who carries an action out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Performer {
    /// The daemon, through `actions.run`.
    Daemon,
    /// `pictl act`, because the action needs the user's environment. It reads the parameters of `actions.run`
    /// on standard input, and prints `{result}` or `{error}`.
    Pictl,
    /// The front end itself, because the action is a screen or a move: `jump`, `answer` and `diff`. Pass by any other.
    #[serde(other)]
    FrontEnd,
}
