//! Reading the result out of a line from the daemon.

use serde::Deserialize;
use serde::de::Error;

/// A line that may be the answer to a certain request.
pub struct Answer<'a> {
    line: &'a str,
    request_id: u64,
}

#[derive(Deserialize)]
struct Success<T> {
    id: u64,
    result: T,
}

impl<'a> Answer<'a> {
    pub(super) fn new(line: &'a str, request_id: u64) -> Self {
        Self { line, request_id }
    }

    /// Fails for any line but the request's success.
    pub fn result<T: Deserialize<'a>>(self) -> serde_json::Result<T> {
        let Success { id, result } = serde_json::from_str(self.line)?;
        if id == self.request_id { Ok(result) } else { Err(Error::custom("it answers another request")) }
    }
}
