//! Finding what another machine's pictl has answered. The shell there may print anything before it.

use serde::de::DeserializeOwned;

/// The first JSON value in `printed` that begins with `start`, and is a `T`.
pub fn find<T: DeserializeOwned>(printed: &[u8], start: &str) -> Option<T> {
    let mut starts = (0..printed.len()).map(|at| &printed[at..]).filter(|rest| rest.starts_with(start.as_bytes()));
    starts.find_map(|rest| serde_json::Deserializer::from_slice(rest).into_iter().next()?.ok())
}
