//! Reading a request's parameters.

use std::collections::BTreeMap;

use pictl_protocol::VERSION;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use pictl_protocol::text::sanitize;
use serde::de::IgnoredAny;
use serde_json::json;

/// The methods that pictl's own parts call, which may be of a later release than the daemon.
const LENIENT: [&str; 4] = ["link.", "seats.", "tmux.", "instances.report"];
/// serde quotes a bad value whole, between the cause and what it expected.
const KEPT_AT_EACH_END: usize = 120;

/// A change with an unknown key is refused. Without its misspelt `dry_run` or `reply`, it would do something else.
pub fn parse<M: Method>(text: &str) -> Result<M, Error> {
    let refuse = |cause| Error::new(ErrorKind::InvalidParams, format!("bad params for {}: {cause}", M::NAME));
    let params: M = serde_json::from_str(text).map_err(|error| refuse(shortened(&error.to_string())))?;
    if params.only_reads() || LENIENT.iter().any(|start| M::NAME.starts_with(start)) {
        return Ok(params);
    }
    // `deny_unknown_fields` does not work with `flatten`. Parameters write all their keys, even when null.
    let known = json!(params);
    let given: BTreeMap<String, Option<IgnoredAny>> = serde_json::from_str(text).unwrap_or_default();
    match given.iter().find(|(key, value)| value.is_some() && known.get(key).is_none()) {
        Some((key, _)) => Err(refuse(format!(
            "pid {VERSION} knows no key \"{:.80}\", so nothing was done; `pictl schema` lists them",
            sanitize(key)
        ))),
        None => Ok(params),
    }
}

fn shortened(text: &str) -> String {
    if text.len() <= 2 * KEPT_AT_EACH_END {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(KEPT_AT_EACH_END)];
    let end = &text[text.ceil_char_boundary(text.len() - KEPT_AT_EACH_END)..];
    format!("{start}…{end}")
}
