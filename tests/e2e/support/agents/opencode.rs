//! OpenCode 1.

use serde_json::json;

use super::{Habits, Reply, Sandbox};

pub const HABITS: Habits = Habits {
    name: "opencode",
    title: "OpenCode",
    program: "opencode",
    editor: "ctrl+p commands",
    shell_tool: "bash",
    configure,
    shell: |command| Reply::tool("bash", json!({"command": command, "description": "A step"})),
    questions: |questions| Reply::tool("question", json!({"questions": questions})),
    subagent: |prompt| {
        Reply::tool("task", json!({"description": "A part", "prompt": prompt, "subagent_type": "general"}))
    },
};

fn configure(sandbox: &Sandbox) -> String {
    let model = json!({"limit": {"context": 100_000, "output": 4000}, "cost": {"input": 10, "output": 20}});
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{}/v1", sandbox.model().url()), "apiKey": "none"},
        "models": {"m1": model, "m2": model},
    });
    let settings = json!({
        "model": "mock/m1",
        "provider": {"mock": provider},
        "enabled_providers": ["mock"],
        "permission": {"bash": {"touch *": "ask"}, "external_directory": "ask"},
        "autoupdate": false,
        "share": "disabled",
        "snapshot": false,
    });
    sandbox.write("home/.config/opencode/opencode.json", settings.to_string());
    "npm_config_offline=true OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 \
    OPENCODE_DISABLE_LSP_DOWNLOAD=1"
        .into()
}
