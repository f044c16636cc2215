//! OpenCode 2. It reads the settings of OpenCode 1, and starts its shared server in the sandbox's home.

use serde_json::{Value, json};

use super::{Habits, Reply, Sandbox, opencode};

pub const HABITS: Habits = Habits {
    program: "opencode2",
    shell_tool: "shell",
    shell: |command| Reply::tool("shell", json!({"command": command})),
    subagent: |prompt| Reply::tool("subagent", json!({"description": "A part", "prompt": prompt, "agent": "general"})),
    ..opencode::HABITS
};

impl Sandbox {
    /// The pid of the server that this sandbox's terminals share.
    pub fn opencode_server(&self) -> u32 {
        let registration = std::fs::read(self.path("home/.local/state/opencode/service.json")).unwrap();
        serde_json::from_slice::<Value>(&registration).unwrap()["pid"].as_u64().unwrap().try_into().unwrap()
    }
}
