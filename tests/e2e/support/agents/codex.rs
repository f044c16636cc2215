//! Codex.

use super::{Habits, opencode};

pub const HABITS: Habits = Habits { name: "codex", title: "Codex", program: "codex", ..opencode::HABITS };
