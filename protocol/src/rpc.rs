//! JSON-RPC 2.0, one message a line. Only a line feed ends a line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub use crate::error::{Error, ErrorData, ErrorDetails, ErrorKind, UNKNOWN_EFFECT};

/// A longer request gets an error, and its connection is closed.
pub const MAX_LINE_BYTES: usize = 8 * 1024 * 1024;

/// A request's parameters, which name their method and its result.
pub trait Method: Serialize + DeserializeOwned + 'static {
    /// The `method` member.
    const NAME: &str;
    /// The `result` member of the answer.
    type Output: Serialize + DeserializeOwned;

    /// Whether the request changes nothing, and so may be given up or asked again at any point.
    fn only_reads(&self) -> bool {
        false
    }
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
    #[serde(default, deserialize_with = "any_error")]
    pub error: Option<Error>,
}

/// Tells a member that is null from one that is absent.
fn even_if_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Another program's error need not have our `data`.
fn any_error<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Error>, D::Error> {
    let error = Option::<Value>::deserialize(deserializer)?;
    Ok(error.map(|error| Error::deserialize(&error).unwrap_or_else(|_| Error::foreign(&error))))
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

/// The line for a request that is only passed on, and so is known by its name alone.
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

/// The line that refuses a request.
pub fn failure(id: &Value, error: &Error) -> Vec<u8> {
    Body::Failure { id, error }.line()
}
