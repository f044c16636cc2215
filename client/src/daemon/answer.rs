//! Reading the result out of a line from the daemon.

use serde::Deserialize;
use serde::de::Error;

/// A line that may be the answer to a certain request.
pub struct Answer<'a> {
    pub(super) line: &'a str,
    pub(super) request_id: u64,
}

#[derive(Deserialize)]
#[serde(bound = "T: Deserialize<'de>")]
struct Success<T> {
    id: u64,
    /// Without this, serde would take the missing result of an error for a `None`.
    #[serde(deserialize_with = "T::deserialize")]
    result: T,
}

impl<'a> Answer<'a> {
    /// Fails for any line but the request's success.
    pub fn result<T: Deserialize<'a>>(self) -> serde_json::Result<T> {
        let Success { id, result } = serde_json::from_str(self.line)?;
        if id == self.request_id { Ok(result) } else { Err(Error::custom("it answers another request")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_no_result_even_where_a_result_may_be_null() {
        let read = |line| Answer { line, request_id: 7 }.result::<Option<u8>>().ok();
        assert_eq!(read(r#"{"id":7,"result":null}"#), Some(None));
        assert_eq!(read(r#"{"id":7,"error":{"code":1,"message":"no"}}"#), None);
        assert_eq!(read(r#"{"id":8,"result":1}"#), None);
    }
}
