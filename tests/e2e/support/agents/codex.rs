//! Codex.
//!
//! Its rule for `touch` sees a command only in a chain of plain words, with no redirection or variable. It gives up
//! waiting for a command, such as `hold`, after 30 s. Its questions never take several answers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Habits, Reply, Sandbox, installed_from};

pub const HABITS: Habits = Habits {
    name: "codex",
    title: "Codex",
    program: "codex",
    // The model and its effort, in the line under the editor.
    editor: " default · ",
    shell_tool: "shell",
    configure,
    shell: |command| Reply::tool("exec_command", json!({"cmd": command, "yield_time_ms": 30_000})),
    questions: |mut questions| {
        for (index, question) in questions.iter_mut().enumerate() {
            question.as_object_mut().unwrap().remove("multiple");
            question["id"] = format!("part_{index}").into();
        }
        Reply::tool("message_user.request_user_input", json!({"questions": questions}))
    },
    subagent: |prompt| Reply::tool("multi_agent_v1.spawn_agent", json!({"message": prompt})),
};

fn configure(sandbox: &Sandbox) -> String {
    let models = ["m1", "m2"].map(|name| {
        json!({
            "slug": name,
            "display_name": name,
            "visibility": "list",
            "priority": 1,
            "supported_in_api": true,
            "base_instructions": "You are scripted.",
            "context_window": 100_000,
            "effective_context_window_percent": 100,
            "supported_reasoning_levels": [],
            "support_verbosity": false,
            "shell_type": "unified_exec",
            "apply_patch_tool_type": "freeform",
            "experimental_supported_tools": [],
            "truncation_policy": {"mode": "bytes", "limit": 10_000},
        })
    });
    let catalog = sandbox.write("home/.codex/models.json", json!({"models": models}).to_string());
    let (catalog, app, url) = (catalog.display(), sandbox.folder("app"), sandbox.model().url());
    // Codex's own sandbox would keep a command from `git commit` and from the daemon's socket.
    // Enter straight after fast typing would be taken for part of a paste.
    let settings = format!(
        r#"model = "m1"
model_provider = "mock"
model_catalog_json = "{catalog}"
approval_policy = "on-request"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
disable_paste_burst = true

[tui]
animations = false

[features]
default_mode_request_user_input = true
plugins = false
shell_snapshot = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
request_max_retries = 0

[projects.{app:?}]
trust_level = "trusted"
"#
    );
    sandbox.write("home/.codex/config.toml", settings);
    sandbox.write("home/.codex/rules/default.rules", r#"prefix_rule(pattern = ["touch"], decision = "prompt")"#);
    let no_updates = json!({"updater": {"autoUpdateEnabled": false}});
    sandbox.write("home/.codex/app-server-daemon/settings.json", no_updates.to_string());

    // The shared server runs from here. Without the link, Codex would copy its 400 MB.
    let program = installed_from("agents").join("bin/codex").canonicalize().unwrap();
    let current = sandbox.folder(".codex/packages/app-server-daemon").join("current");
    if !current.exists() {
        symlink(program.ancestors().nth(2).unwrap(), current).unwrap();
    }
    format!("CODEX_HOME={}", sandbox.folder(".codex").display())
}

impl Sandbox {
    /// The pid of the server that the Codexes which are typed share.
    pub fn codex_server(&self) -> u32 {
        let noted = fs::read(self.path("home/.codex/app-server-daemon/daemon.pid")).unwrap();
        serde_json::from_slice::<Value>(&noted).unwrap()["pid"].as_u64().unwrap().try_into().unwrap()
    }

    pub fn codex_writers_lock(&self) -> PathBuf {
        self.pictl_home().join("state/codex-writer.lock")
    }

    /// The pid of the writer that speaks for them.
    pub fn codex_writer(&self) -> u32 {
        fs::read_to_string(self.codex_writers_lock()).unwrap().parse().unwrap()
    }
}
