//! The `error` member of an answer.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::instance::Instance;
use crate::methods::instances::{Pending, Receipt};
use crate::methods::sessions::{Holder, SavedSession};

/// What is said of a change that was asked for, and not confirmed.
pub const UNKNOWN_EFFECT: &str = "it may have taken effect, or may still";

/// Why a request failed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[schemars(rename = "RpcError")]
pub struct Error {
    /// A standard JSON-RPC code, or -32000.
    pub code: i32,
    /// The cause and the fix, for a person.
    pub message: String,
    /// What a program should look at.
    pub data: ErrorData,
}

/// The part of an error that is for programs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErrorData {
    /// Stable across releases.
    pub kind: ErrorKind,
    /// The [`ErrorDetails`]. They are kept as JSON, so that those of a later release are passed on too.
    #[serde(flatten)]
    #[schemars(with = "ErrorDetails")]
    pub details: Map<String, Value>,
}

/// What an error may carry besides its kind.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ErrorDetails {
    /// With `ambiguous`: the rows that match. With `not_found`: the near misses, or those that cannot be jumped to.
    pub candidates: Option<Vec<Arc<Instance>>>,
    /// With `ambiguous`: the saved sessions that match. With `not_found`: those that nearly do.
    pub sessions: Option<Vec<SavedSession>>,
    /// With `no_client`: the command that attaches a terminal to the pane.
    pub argv: Option<Vec<String>>,
    /// From `instances.send`, if its wait has failed: how far the message has come.
    pub receipt: Option<Receipt>,
    /// With `timeout`, from `instances.wait`: the row as it is now.
    pub instance: Option<Arc<Instance>>,
    /// With `timeout`, from `instances.wait`: what holds that agent up.
    pub waiting_on: Option<Pending>,
    /// With `busy`: who has the session.
    pub holder: Option<Holder>,
    /// With `busy`, from `seats.open`: whether the caller could be a window instead.
    pub joinable: Option<bool>,
    /// With `disconnected`: true if the agent has exited.
    pub exited: Option<bool>,
    /// With `timeout` or `disconnected`: true if it is certain that the request has had no effect, and will have none.
    pub nothing_done: Option<bool>,
}

/// What sort of failure it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The line is not JSON.
    ParseError,
    /// The line is not a JSON-RPC request.
    InvalidRequest,
    /// This daemon has no such method.
    MethodNotFound,
    /// The parameters do not fit the method.
    InvalidParams,
    /// The input is over a limit.
    TooLarge,
    /// Nothing matches the target.
    NotFound,
    /// Several things match; `candidates` lists them.
    Ambiguous,
    /// Something else holds what was asked for.
    Busy,
    /// A deadline passed.
    Timeout,
    /// No tmux client is the caller's to move; `argv` attaches one.
    NoClient,
    /// The instance is not in a tmux pane.
    NoPane,
    /// tmux failed.
    Tmux,
    /// The instance has not loaded the extension.
    NoExtension,
    /// The other side went away before it answered.
    Disconnected,
    /// The request is valid, but not allowed in this state.
    Refused,
    /// A file could not be read or written.
    Storage,
    /// A kind from a later release.
    #[serde(other)]
    Other,
}

impl Error {
    /// An error with the code that goes with `kind`.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let code = match kind {
            ErrorKind::ParseError => -32700,
            ErrorKind::InvalidRequest | ErrorKind::TooLarge => -32600,
            ErrorKind::MethodNotFound => -32601,
            ErrorKind::InvalidParams => -32602,
            _ => -32000,
        };
        Self { code, message: message.to_string(), data: ErrorData { kind, details: Map::new() } }
    }

    /// Another program's error, whose kind only its code tells.
    pub(crate) fn foreign(error: &Value) -> Self {
        let code = error["code"].as_i64().and_then(|code| code.try_into().ok()).unwrap_or(-32000);
        let standard =
            [ErrorKind::ParseError, ErrorKind::InvalidRequest, ErrorKind::MethodNotFound, ErrorKind::InvalidParams];
        let kind = standard.into_iter().find(|&kind| Self::new(kind, "").code == code).unwrap_or(ErrorKind::Other);
        Self { code, ..Self::new(kind, error["message"].as_str().unwrap_or("an error came without a message")) }
    }

    /// Adds the details that are present.
    #[must_use]
    pub fn with_details(mut self, details: ErrorDetails) -> Self {
        if let Value::Object(members) = json!(details) {
            self.data.details.extend(members.into_iter().filter(|(_, value)| !value.is_null()));
        }
        self
    }

    /// Marks the error of a change that was never passed on. The words come first, because a dashboard may cut the end.
    #[must_use]
    pub fn with_nothing_done(self) -> Self {
        Self { message: format!("nothing was done: {}", self.message), ..self }
            .with_details(ErrorDetails { nothing_done: Some(true), ..ErrorDetails::default() })
    }

    /// Marks the error of a change that was passed on, and never answered.
    #[must_use]
    pub fn with_unknown_effect(self) -> Self {
        Self { message: format!("{UNKNOWN_EFFECT}: {}", self.message), ..self }
    }

    /// The details that this release knows.
    pub fn details(&self) -> ErrorDetails {
        ErrorDetails::deserialize(&self.data.details).unwrap_or_default()
    }

    /// What sort of failure it was.
    pub fn kind(&self) -> ErrorKind {
        self.data.kind
    }
}
