//! Text with roles, which each front end draws in its own colours.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A part of a line. It holds no control character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Piece {
    /// What to draw.
    pub text: String,
    /// What the piece means, which decides its colour.
    pub role: TextRole,
    /// Whether the piece stands out; absent if not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bold: bool,
}

/// What a piece of text means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextRole {
    /// Text that matters less.
    Muted,
    /// Work that is under way, or a command.
    Accent,
    /// A result, or an added line.
    Success,
    /// Something that waits for a person.
    Warning,
    /// A failure, or a removed line.
    Error,
    /// Work that a person has stopped.
    Stopped,
    /// The option that Enter would give.
    Chosen,
    /// Ordinary text, or a role from a later release.
    #[serde(other)]
    Plain,
}
