//! Talking to a live Pi through its extension.
//!
//! Clients call `instances.*`. The daemon passes each on as a `link.*` callback, over the
//! connection on which that Pi has called `link.register`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use serde_json::Value;

use super::Done;
use super::instances::Caller;
use crate::conversation::{ChatMessage, ChatUpdate, Question, QueuedMessage};
use crate::filter::StatusPattern;
use crate::ids::{InstanceId, MessageId, Pid};
use crate::instance::Instance;
use crate::rpc;
use crate::status::Outcome;
use crate::time::Timestamp;

messages! {
    method "instances.send": SendMessage => Receipt;
    method "instances.receipt": GetReceipt => Receipt;
    method "instances.take_back": TakeBack => TakenBack;
    method "instances.read": ReadChat => Excerpt;
    method "instances.wait": WaitUntil => Arc<Instance>;
    method "instances.interrupt": Interrupt => Interrupted;
    method "instances.attach": Attach => Arc<Instance>;
    method "instances.question": GetQuestion => Option<Question>;
    method "instances.answer": AnswerQuestion => Done;
    notification "instances.chat": Chat;
    notification "instances.detached": Detached;

    method "link.register": RegisterLink => Done;
    method "link.relay": Relay => Value;
    callback "link.send": LinkSend => Receipt;
    callback "link.receipt": LinkReceipt => Receipt;
    callback "link.take_back": LinkTakeBack => TakenBack;
    callback "link.read": LinkRead => Excerpt;
    callback "link.interrupt": LinkInterrupt => Interrupted;
    callback "link.follow": LinkFollow => Option<ChatUpdate>;
    callback "link.question": LinkQuestion => Option<Question>;
    callback "link.answer": LinkAnswer => Done;
}

/// A longer message is refused.
pub const MAX_TEXT_BYTES: usize = 1024 * 1024;

/// Gives a Pi a prompt, at most once. If the Pi is at work, the prompt is queued.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SendMessage {
    /// As for `instances.get`, but text must be a whole name.
    pub target: String,
    /// Taken as it is: a slash command is not run.
    pub text: String,
    /// Deliver it after the present tool calls, not after the answer.
    #[serde(default)]
    pub steer: bool,
    /// Answer only when the receipt is final.
    #[serde(default)]
    pub wait: bool,
    /// Ends that wait with the error `timeout`. The message stays where it is.
    pub timeout_ms: Option<u64>,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// What has become of a message.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// The Pi that has it.
    pub id: InstanceId,
    /// Names it to `instances.receipt`.
    pub message: MessageId,
    /// How far it has come.
    #[serde(flatten)]
    pub stage: Stage,
    /// Present once it is `answered`.
    pub answer: Option<Answer>,
}

/// How far a message has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Stage {
    /// Where it is.
    pub delivery: Delivery,
    /// What it, or its answer, is held up by.
    pub behind: Option<Obstacle>,
}

/// Where a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// In the Pi's memory, waiting for its turn.
    Queued,
    /// In the conversation.
    Delivered,
    /// In the conversation, and the work on it has ended.
    Answered,
    /// Never delivered: taken back, or overtaken by an interruption or a change of session.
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
    /// The work that Pi is doing.
    #[serde(other)]
    Run,
}

/// How the work on a message ended.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// Only `completed` makes the text a whole answer.
    pub outcome: Outcome,
    /// The model's last words.
    pub text: String,
    /// Why it failed.
    pub error: Option<String>,
    /// Because of a steer, this also answers another message.
    pub shared: bool,
    /// The text was over a million characters, and its end is missing.
    pub truncated: bool,
}

/// Asks again about one of a Pi's last hundred messages. Safe to repeat, also after a daemon restart.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetReceipt {
    /// The receipt's `id`.
    pub target: String,
    /// The receipt's `message`.
    pub message: MessageId,
    /// Wait, for 20 seconds at most, until the stage is another than this.
    pub seen: Option<Stage>,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Withdraws the newest message that is still queued.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct TakeBack {
    /// As for `instances.send`.
    pub target: String,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// What was taken back.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TakenBack {
    /// Null if nothing was queued.
    pub taken: Option<QueuedMessage>,
}

/// Reads the end of a conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReadChat {
    /// As for `instances.get`.
    pub target: String,
    /// This many messages. Without it, the last answer alone.
    pub last: Option<u32>,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// The end of a conversation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// Oldest first.
    pub messages: Vec<ChatMessage>,
    /// Older messages were asked for, and left out to keep this under 4 MiB.
    pub truncated: bool,
}

/// Answers with a Pi's row as soon as it is in a wanted state, which may be at once.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct WaitUntil {
    /// As for `instances.get`.
    pub target: String,
    /// Any one will do. None means `idle`.
    #[serde(default)]
    pub until: Vec<StatusPattern>,
    /// Ends the wait with the error `timeout`.
    pub timeout_ms: Option<u64>,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Stops a Pi's work, as Esc does, and withdraws what is queued.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Interrupt {
    /// As for `instances.send`.
    pub target: String,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// What an interruption did.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Interrupted {
    /// There was work to stop.
    pub was_working: bool,
    /// Why Pi is not yet ready for a prompt. Null once it is.
    pub behind: Option<Obstacle>,
    /// How many queued messages went to Pi's editor.
    pub withdrawn: u32,
}

/// Answers with a Pi's row, then sends `instances.chat` until `instances.detached` or the connection closes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Attach {
    /// As for `instances.get`.
    pub target: String,
    /// A `cursor` from an earlier attachment, to go on from there.
    pub after: Option<String>,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// More of an attached conversation. A slow reader gets several changes as one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Chat {
    /// Whose it is.
    pub id: InstanceId,
    /// What is new.
    #[serde(flatten)]
    pub update: ChatUpdate,
}

/// The last word of an attachment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Detached {
    /// Whose it was.
    pub id: InstanceId,
    /// Why it ended. It has `data.exited` if the Pi did.
    pub error: rpc::Error,
}

/// Reads the dialog that a background agent is blocked on. Null for any other Pi, whose dialogs are its terminal's or its host's.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetQuestion {
    /// As for `instances.get`.
    pub target: String,
}

/// Answers that dialog for a person.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AnswerQuestion {
    /// As for `instances.send`.
    pub target: String,
    /// The question's `id`, so that no later one is answered unseen.
    pub question: String,
    /// One of its options, or any text if it has none. Null cancels it.
    pub reply: Option<String>,
}

/// Makes this connection the way to an instance. Only that instance's own process may.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RegisterLink {
    /// The id in its record.
    pub id: InstanceId,
}

/// For another machine's daemon: passes a callback to one of this machine's Pis.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Relay {
    /// The Pi.
    pub id: InstanceId,
    /// The callback's name.
    pub method: String,
    /// Its parameters. `expires_at` is set here, by this machine's clock.
    pub params: Value,
    /// It is safe to ask again, and may take as long as it likes.
    pub repeatable: bool,
}

/// Carries out `instances.send`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkSend {
    /// The prompt.
    pub text: String,
    /// As in `instances.send`.
    pub steer: bool,
    /// A Pi that reads this later does nothing: the sender has been told that it did not answer.
    pub expires_at: Timestamp,
}

/// Carries out `instances.receipt`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkReceipt {
    /// Which one.
    pub message: MessageId,
    /// As in `instances.receipt`.
    pub seen: Option<Stage>,
}

/// Carries out `instances.take_back`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkTakeBack {
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Carries out `instances.read`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkRead {
    /// As in `instances.read`.
    pub last: Option<u32>,
}

/// Carries out `instances.interrupt`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkInterrupt {
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Asks for what a viewer has yet to see. Null if 20 seconds pass with nothing new.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkFollow {
    /// The `cursor` of the viewer's last update.
    pub after: Option<String>,
}

/// Carries out `instances.question`, in the Pi that started the agent.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkQuestion {
    /// The agent's process.
    pub pid: Pid,
}

/// Carries out `instances.answer`, in the Pi that started the agent.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkAnswer {
    /// As in `instances.answer`.
    pub question: String,
    /// As in `instances.answer`.
    pub reply: Option<String>,
}
