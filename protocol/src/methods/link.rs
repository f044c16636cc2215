//! `link.*`: the daemon's requests to an agent's extension.
//!
//! A link is the connection on which an agent has called `link.register`. When a client calls a method
//! such as `instances.send`, the daemon passes it on over that link as the callback `link.send`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Done, instances};
use crate::agent::AgentKind;
use crate::conversation::ChatUpdate;
use crate::ids::{InstanceId, MessageId, Pid};
use crate::question::Question;
use crate::record::Launch;
use crate::time::Timestamp;

messages! {
    method "link.register": RegisterLink => Done;
    method "link.log": LogError => Done;
    method "link.relay": Relay => Value;
    callback "link.begin": LinkBegin => instances::Begun;
    callback "link.send": LinkSend => instances::Receipt;
    callback "link.command": LinkCommand => instances::Receipt;
    callback "link.receipt": LinkReceipt => instances::Receipt;
    callback "link.take_back": LinkTakeBack => instances::TakenBack;
    callback "link.read": LinkRead => instances::Excerpt;
    callback "link.pending": LinkPending => Option<instances::Pending>;
    callback "link.mail": LinkMail => Option<instances::Pending>;
    callback "link.interrupt": LinkInterrupt => instances::Interrupted;
    callback "link.base": LinkBase => instances::DiffBase;
    callback "link.rename": LinkRename => Done;
    callback "link.close": LinkClose => Closing;
    callback "link.complete": LinkComplete => Done;
    callback "link.completion": LinkCompletion => Done;
    callback "link.follow": LinkFollow => Option<ChatUpdate>;
    callback "link.dialog": LinkDialog => Option<Question>;
    callback "link.reply": LinkReply => Done;
    callback "link.press": LinkPress => Option<Question>;
    callback "link.question": LinkQuestion => Option<Question>;
    callback "link.answer": LinkAnswer => Done;
}

/// Makes this connection the way to an instance. Only that instance's own process may, or for an
/// agent other than Pi, a child of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RegisterLink {
    /// The id in its record.
    pub id: InstanceId,
}

/// Puts an error that an agent's plugin has swallowed into the daemon's log. Long texts are cut, and errors beyond
/// 60 a minute are dropped.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LogError {
    /// The id in the agent's record.
    pub id: InstanceId,
    /// Which agent it is; Pi if absent.
    pub agent: Option<AgentKind>,
    /// The error.
    pub error: SwallowedError,
}

/// An error without its message, which may quote a conversation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SwallowedError {
    /// What the plugin was doing, such as the name of an event.
    pub place: String,
    /// The error's class, such as `TypeError`.
    pub kind: String,
    /// What outside the plugin caused it, such as `ENOSPC` or a program's exit code. Absent for a fault of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The places in the code, innermost first.
    pub frames: Vec<String>,
}

/// For another machine's daemon: passes a callback to one of this machine's agents.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Relay {
    /// The agent.
    pub id: InstanceId,
    /// The callback's name.
    pub method: String,
    /// The method's parameters. An `expires_at` among them is replaced, because the two machines' clocks may differ.
    pub params: Value,
    /// The request is safe to ask again, and may take as long as it likes.
    pub repeatable: bool,
}

/// Carries out `instances.begin`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkBegin {
    /// As in `instances.begin`.
    pub launch: Launch,
    /// As in `instances.begin`.
    pub prompt: Option<String>,
}

/// Carries out `instances.send`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkSend {
    /// The prompt.
    pub text: String,
    /// As in `instances.send`.
    pub steer: bool,
    /// An agent that reads this later does nothing: the sender has been told that it did not answer.
    pub expires_at: Timestamp,
}

/// Carries out `instances.send` with `command`. It has its own name, so that no plugin can take it for a prompt.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkCommand {
    /// A slash, the command's name, and any arguments.
    pub text: String,
    /// As in `instances.send`.
    #[serde(default)]
    pub steer: bool,
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Carries out `instances.receipt`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkReceipt {
    /// Which one.
    pub message: MessageId,
    /// As in `instances.receipt`.
    pub seen: Option<instances::Stage>,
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

/// Asks whether an agent has work that its status may not show yet. Null if it has none.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkPending {}

/// Makes a member of a profile fetch its mail. Null unless some of it is about to start a run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkMail {}

/// Carries out `instances.interrupt`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkInterrupt {
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Makes the agent count its `changes` again. Once they are reported, it answers with what they were counted against.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkBase {
    /// Nobody has waited for its work. So a costly count that is recent will do, unless a run has ended since.
    #[serde(default)]
    pub only_looks: bool,
}

/// Carries out `instances.rename`, but for the window.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkRename {
    /// The session's new name.
    pub name: String,
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Makes an agent begin its own shutdown.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkClose {
    /// As in `instances.close`.
    pub force: bool,
    /// Only refuse, if it would.
    pub dry_run: bool,
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Makes a profile's window begin on its handoff.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkComplete {
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Waits for what `link.complete` began. It fails if the window stays open.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkCompletion {}

/// What ends with an instance, unless its close was a dry run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Closing {
    /// As in the result of `instances.close`.
    #[serde(default)]
    pub dropped: Vec<instances::UnsentText>,
}

/// Asks for what a viewer has yet to see. Null if 20 seconds pass with nothing new.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkFollow {
    /// The `cursor` of the viewer's last update.
    pub after: Option<String>,
}

/// Carries out `instances.question`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkDialog {
    /// As in `instances.question`.
    pub width: Option<u16>,
}

/// Carries out `instances.answer`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkReply {
    /// As in `instances.answer`.
    pub question: String,
    /// As in `instances.answer`.
    pub reply: Option<String>,
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Carries out `instances.press`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkPress {
    /// As in `instances.press`.
    pub question: String,
    /// As in `instances.press`.
    pub keys: Vec<String>,
    /// As in `instances.press`.
    pub sender: Option<String>,
    /// As in `instances.press`.
    pub width: Option<u16>,
    /// As in `link.send`.
    pub expires_at: Timestamp,
}

/// Like `link.dialog`, but asks the owner of a background agent that cannot answer for itself.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkQuestion {
    /// The agent's process.
    pub pid: Pid,
}

/// Like `link.reply`, for a question that came from `link.question`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkAnswer {
    /// As in `instances.answer`.
    pub question: String,
    /// As in `instances.answer`.
    pub reply: Option<String>,
    /// As in `link.send`.
    pub expires_at: Timestamp,
}
