//! The conditions by which rows are chosen.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::instance::Instance;
use crate::status::{Reason, Status, describe};

/// A row passes when it meets every condition given.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Filter {
    /// Words that must each occur, in any case, in its repository, project, branch, name, status, model or location.
    pub text: Option<String>,
    /// The status that it must have.
    pub status: Option<StatusPattern>,
    /// List the rows that match `text` best first. Rows that match alike stay in order of urgency.
    #[serde(default)]
    pub best_first: bool,
}

/// `status`, `status/reason`, or `idle` for any settled state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum StatusPattern {
    /// Ready for a prompt: at the editor, finished, failed or cancelled.
    Idle,
    /// This status, with this reason or with any.
    Is(Status, Option<Reason>),
}

impl StatusPattern {
    /// Whether `instance` is in this state.
    pub fn matches(self, instance: &Instance) -> bool {
        match self {
            Self::Idle => matches!(
                (instance.status, instance.reason),
                (Status::Finished | Status::Error, _)
                    | (Status::Waiting, None | Some(Reason::Editor))
                    | (Status::Stopped, Some(Reason::Cancelled))
            ),
            Self::Is(status, reason) => instance.status == status && (reason.is_none() || reason == instance.reason),
        }
    }

    /// Every pattern there is.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_status = |(status, reasons): (Status, &'static [Reason])| {
            let reasons = reasons.iter().copied().map(Some);
            [None].into_iter().chain(reasons).map(move |reason| Self::Is(status, reason))
        };
        Status::ALL.into_iter().flat_map(of_status).chain([Self::Idle])
    }
}

impl fmt::Display for StatusPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Idle => f.write_str("idle"),
            Self::Is(status, reason) => f.write_str(&describe(status, reason)),
        }
    }
}

impl FromStr for StatusPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::all().find(|pattern| pattern.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| {
            let known: Vec<String> = Self::all().map(String::from).collect();
            format!("{text:?} is not a status; use one of: {}", known.join(", "))
        })
    }
}

impl TryFrom<String> for StatusPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<StatusPattern> for String {
    fn from(pattern: StatusPattern) -> Self {
        pattern.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialog() -> Instance {
        Instance { status: Status::Waiting, reason: Some(Reason::Dialog), ..Instance::unknown("a".into(), 1) }
    }

    #[test]
    fn a_dialog_is_waiting_but_not_idle() {
        let matching: Vec<String> =
            StatusPattern::all().filter(|pattern| pattern.matches(&dialog())).map(String::from).collect();
        assert_eq!(matching, ["waiting", "waiting/dialog"]);
    }

    #[test]
    fn a_reason_must_belong_to_its_status() {
        let error = "running/dialog".parse::<StatusPattern>().unwrap_err();
        assert!(error.contains("waiting/dialog"), "{error}");
    }
}
