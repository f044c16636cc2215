//! OpenCode 2. It reads the settings of OpenCode 1, and starts its shared server in the sandbox's home.

use serde_json::json;

use super::{Habits, Reply, opencode};

pub const HABITS: Habits = Habits {
    program: "opencode2",
    shell_tool: "shell",
    shell: |command| Reply::tool("shell", json!({"command": command})),
    subagent: |prompt| Reply::tool("subagent", json!({"description": "A part", "prompt": prompt, "agent": "general"})),
    ..opencode::HABITS
};
