//! Claude Code.

use serde_json::json;

use super::{Habits, Reply, Sandbox};

pub const HABITS: Habits = Habits {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    editor: "mode on",
    shell_tool: "Bash",
    configure,
    shell: |command| Reply::tool("Bash", json!({"command": command, "description": "A step"})),
    questions: |mut questions| {
        for question in &mut questions {
            question["multiSelect"] = question.as_object_mut().unwrap().remove("multiple").unwrap();
        }
        Reply::tool("AskUserQuestion", json!({"questions": questions}))
    },
    subagent: |prompt| {
        Reply::tool("Agent", json!({"description": "A part", "prompt": prompt, "subagent_type": "general-purpose"}))
    },
};

fn configure(sandbox: &Sandbox) -> String {
    let trusted = json!({sandbox.folder("app").to_str().unwrap(): {"hasTrustDialogAccepted": true}});
    let seen = json!({"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true, "projects": trusted});
    sandbox.write("home/.claude.json", seen.to_string());
    let settings = json!({"permissions": {"defaultMode": "manual", "allow": ["Bash(hold *)"]}});
    sandbox.write("home/.claude/settings.json", settings.to_string());
    format!(
        "ANTHROPIC_BASE_URL={} ANTHROPIC_AUTH_TOKEN=none CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1",
        sandbox.model().url()
    )
}
