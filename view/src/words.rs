//! Numbers, times and paths in a few characters.

use std::path::Path;
use std::time::Duration;

use pictl_protocol::methods::sessions::Tree;

/// `1 run`, `2 runs`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The largest whole unit: `40s`, `7m`, `3h`, `12d`.
pub fn short_duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// Such as `$1.20`. A cost of nothing is not worth saying.
pub fn dollars(cost: Option<f64>) -> Option<String> {
    cost.filter(|cost| *cost > 0.0).map(|cost| format!("${cost:.2}"))
}

/// `940 B`, `1.2 kB`, `35 MB`.
pub fn size(bytes: u64) -> String {
    let has_one_digit = bytes.checked_ilog10().is_some_and(|power| power % 3 == 0);
    format!("{:.*}", usize::from(has_one_digit), bytesize::ByteSize(bytes).display().si())
}

/// A path with `~` for the home directory.
pub fn tilde(path: &str) -> String {
    let below_home = std::env::home_dir().and_then(|home| Path::new(path).strip_prefix(home).ok());
    below_home.map_or(path.into(), |rest| format!("~/{}", rest.display()).trim_end_matches('/').into())
}

/// Such as `2 subagent trees (5 runs, 1.2 MB)`.
pub fn trees(trees: &[Tree]) -> String {
    let runs = trees.iter().map(|tree| tree.runs).sum();
    let bytes = trees.iter().map(|tree| tree.bytes).sum();
    format!("{} ({}, {})", count(trees.len() as u64, "subagent tree"), count(runs, "run"), size(bytes))
}
