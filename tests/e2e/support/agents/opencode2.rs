//! OpenCode 2.

use super::{Habits, opencode};

pub const HABITS: Habits = Habits { program: "opencode2", ..opencode::HABITS };
