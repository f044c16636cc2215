//! Giving a live agent a prompt, and following what becomes of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Target, UnsentText};
use crate::conversation::QueuedMessage;
use crate::ids::{InstanceId, MessageId};
use crate::status::Outcome;
use crate::text::is_among;

/// A text that begins with one of these is about a folder.
const TOP_FOLDERS: &str = "bin boot dev etc home lib mnt opt proc root sbin srv sys tmp usr var Users";

/// Gives an agent a prompt, at most once. If the agent is at work, the prompt is queued.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SendMessage {
    /// The agent. Text must be its whole name.
    #[serde(flatten)]
    pub target: Target,
    /// Taken as it is, unless `command` is set.
    pub text: String,
    /// Run the text as a slash command, template or skill, once the agent is idle. Only a person may. One that
    /// the agent does not take from outside is refused. With `steer`, Pi takes it as if it were typed during a run:
    /// a skill or a template joins that run, and so does text that names no command.
    #[serde(default)]
    pub command: bool,
    /// Deliver it after the present tool calls, not after the answer.
    #[serde(default)]
    pub steer: bool,
    /// Answer only when the receipt is final.
    #[serde(default)]
    pub wait: bool,
    /// Ends that wait with the error `timeout`. The message stays where it is.
    pub timeout_ms: Option<u64>,
}

/// What has become of a message.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// The agent that has it.
    pub id: InstanceId,
    /// Names it to `instances.receipt`.
    pub message: MessageId,
    /// How far it has come.
    #[serde(flatten)]
    pub stage: Stage,
    /// Present once it is `answered`.
    pub answer: Option<Answer>,
    /// It looks like a slash command, and was sent as text. Only `instances.send` says so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub looks_like_command: bool,
}

/// Whether a person may have meant `text` as a slash command. A path is none.
pub fn looks_like_command(text: &str) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/')).unwrap_or_default();
    let is_name = name.chars().all(|letter| letter.is_alphanumeric() || "-_:".contains(letter));
    is_name && name.starts_with(char::is_alphabetic) && !is_among(name, TOP_FOLDERS)
}

/// How far a message has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Stage {
    /// Where the message is.
    pub delivery: Delivery,
    /// What the message, or its answer, is held up by.
    pub behind: Option<Obstacle>,
}

/// Where a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// In the agent's memory, waiting for its turn.
    Queued,
    /// In the conversation.
    Delivered,
    /// In the conversation, and the work on it has ended. A command that starts no run is answered when it ends.
    Answered,
    /// Never delivered: taken back, or overtaken by an interruption, a change of session or a forced close.
    Withdrawn,
    /// Pi was given it and did not start on it, as when another extension handles the input.
    #[serde(other)]
    Unconfirmed,
}

impl Delivery {
    /// Whether the receipt will never change again.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Delivered)
    }
}

/// What something has to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// A person's answer to a dialog.
    Dialog,
    /// The end of a compaction.
    Compaction,
    /// The work that the agent is doing.
    #[serde(other)]
    Run,
}

/// How the work on a message ended.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// Only `completed` makes the text a whole answer.
    pub outcome: Outcome,
    /// The model's last words, or what a command that started no run has given as its output.
    pub text: String,
    /// Why the answer failed.
    pub error: Option<String>,
    /// Because of a steer or a profile's mail, this also answers another message.
    pub shared: bool,
    /// The end of the text is missing: the model reached its output limit, or it was over a million characters.
    pub truncated: bool,
}

/// Asks again about one of an agent's last hundred messages. Safe to repeat, also after a daemon restart.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetReceipt {
    /// The agent, by the receipt's `id`.
    #[serde(flatten)]
    pub target: Target,
    /// The receipt's `message`.
    pub message: MessageId,
    /// Wait, for 20 seconds at most, until the stage is another than this.
    pub seen: Option<Stage>,
}

/// Withdraws the newest message that is still queued.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct TakeBack {
    /// The agent. Text must be its whole name.
    #[serde(flatten)]
    pub target: Target,
}

/// What was taken back.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TakenBack {
    /// Null if nothing was queued.
    pub taken: Option<QueuedMessage>,
}

/// Stops an agent's work, as Esc does, and withdraws what is queued.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Interrupt {
    /// The agent. Text must be its whole name.
    #[serde(flatten)]
    pub target: Target,
}

/// What an interruption did.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Interrupted {
    /// There was work to stop.
    pub was_working: bool,
    /// Why the agent is not yet ready for a prompt. Null once it is.
    pub behind: Option<Obstacle>,
    /// How many queued messages went to Pi's editor.
    pub withdrawn: u32,
    /// The editor has not taken them yet. They go there once it does.
    #[serde(default)]
    pub editor_pending: bool,
    /// Their texts, if the agent's editor takes none. Any that were withdrawn earlier and are kept nowhere come too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<UnsentText>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_does_not_look_like_a_command() {
        for text in ["/review", " /fix-tests now", "/skill:pdf a/b.pdf", "/plan\nthe rest"] {
            assert!(looks_like_command(text), "{text}");
        }
        for text in
            ["/etc/hosts is wrong", "/tmp is full", "/README.md", "/", "// why", "/404 fails", "try /review", ""]
        {
            assert!(!looks_like_command(text), "{text}");
        }
    }
}
