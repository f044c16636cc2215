//! JSON-RPC 2.0, one message a line. Only a line feed ends a line.

use std::fmt;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// A longer request gets an error, and its connection is closed.
pub const MAX_LINE_BYTES: usize = 8 * 1024 * 1024;

/// A request's parameters, which name their method and its result.
pub trait Method: Serialize + DeserializeOwned + 'static {
    /// The `method` member.
    const NAME: &str;
    /// The `result` member of the answer.
    type Output: Serialize + DeserializeOwned;
}

/// A notification's parameters.
pub trait Notification: Serialize + DeserializeOwned {
    /// The `method` member.
    const NAME: &str;
}

/// Any line: a request, a notification or an answer. The payload is left for its reader to parse.
#[derive(Debug, Deserialize)]
#[allow(missing_docs, reason = "JSON-RPC's own members")]
pub struct Message<'a> {
    pub jsonrpc: Option<String>,
    #[serde(default, deserialize_with = "even_if_null")]
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub result: Option<&'a RawValue>,
    pub error: Option<Error>,
}

fn even_if_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body<'a, T> {
    Request { id: u64, method: &'a str, params: &'a T },
    Notification { method: &'a str, params: &'a T },
    Success { id: &'a Value, result: &'a T },
    Failure { id: &'a Value, error: &'a T },
}

impl<T: Serialize> Body<'_, T> {
    fn line(self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Envelope<B> {
            jsonrpc: &'static str,
            #[serde(flatten)]
            body: B,
        }
        let envelope = Envelope { jsonrpc: "2.0", body: self };
        let mut line = serde_json::to_vec(&envelope).expect("protocol types hold only UTF-8 text and string keys");
        line.push(b'\n');
        line
    }
}

/// The line that makes a request.
pub fn request<M: Method>(id: u64, params: &M) -> Vec<u8> {
    request_by_name(id, M::NAME, params)
}

/// The same for a request that is only passed on.
pub fn request_by_name(id: u64, method: &str, params: &impl Serialize) -> Vec<u8> {
    Body::Request { id, method, params }.line()
}

/// The line that notifies.
pub fn notification<N: Notification>(params: &N) -> Vec<u8> {
    Body::Notification { method: N::NAME, params }.line()
}

/// The line that answers a request.
pub fn success<T: Serialize>(id: &Value, result: &T) -> Vec<u8> {
    Body::Success { id, result }.line()
}

/// The unparsed result in a line that [`success`] made for `id`. It saves a pass over a long answer.
pub fn result_in(line: &str, id: u64) -> Option<&str> {
    line.strip_prefix(&format!(r#"{{"jsonrpc":"2.0","id":{id},"result":"#))?.strip_suffix("}\n")
}

/// The line that refuses a request.
pub fn failure(id: &Value, error: &Error) -> Vec<u8> {
    Body::Failure { id, error }.line()
}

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
    /// Whatever the kind says that it carries.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

/// What sort of failure it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The line is not JSON.
    ParseError,
    /// It is not a JSON-RPC request.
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
    /// The request is sound, but not allowed in this state.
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

    /// Adds a member to `data`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.data.details.insert(key.into(), serde_json::json!(value));
        self
    }

    /// Reads a member of `data`.
    pub fn detail<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.data.details.get(key)?).ok()
    }

    /// What sort of failure it was.
    pub fn kind(&self) -> ErrorKind {
        self.data.kind
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_found_in_its_own_answer_only() {
        let line = String::from_utf8(success(&12.into(), &["}"])).unwrap();
        assert_eq!([12, 1].map(|id| result_in(&line, id)), [Some(r#"["}"]"#), None]);
    }
}
