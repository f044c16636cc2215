//! `people.*`: telling a person's call from an agent's, for what only a person may do: answer, land and discard.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use crate::ids::Pid;

messages! {
    read "people.check": CheckPerson => Person;
    method "people.vouch": Vouch => Done;
}

/// Is `refused` if an agent has started the caller, unless that agent vouches for it or the settings allow agents.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckPerson {}

/// A caller that the daemon does not refuse.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    /// An agent's own process has said that a person started the caller.
    pub is_vouched_for: bool,
}

/// Says that a person has started a child of the caller, which must be an agent's own process.
///
/// It holds until that child or the daemon ends, and not for what the child starts.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Vouch {
    /// The child.
    pub pid: Pid,
}
