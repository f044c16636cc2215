//! `dashboard.*`: what outlasts a dashboard. The daemon has it in memory alone, since it is conversation text.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use super::actions::Answers;

messages! {
    method "dashboard.leave": LeaveBehind => Done;
    method "dashboard.open": OpenDashboard => LeftBehind;
}

/// Adds to what the next dashboard is given. A failure is also notified, and is a problem until then.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LeaveBehind(pub LeftBehind);

/// Gives the drafts, which stay, and the failures, which are given once.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OpenDashboard {}

/// What a person has yet to send, or to see.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LeftBehind {
    /// What was typed for an action and not sent, by the offer's `draft`. One with no answers is forgotten.
    pub drafts: BTreeMap<String, Answers>,
    /// Why each action failed that nobody was there to see.
    pub failures: Vec<String>,
}
