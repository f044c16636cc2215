//! Rows, sessions and tasks for the tests of tables and screens.

use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::task::Task;
use pictl_protocol::time::Timestamp;
use serde_json::{Value, json};

pub const NOW: Timestamp = Timestamp(1_000_000_000);

/// The examples in `tests/fixtures/examples.json` under `topic`.
pub fn examples(topic: &str) -> Vec<Value> {
    let all: Value = include_str!("../../tests/fixtures/examples.json").parse().unwrap();
    let examples = all[topic].as_array().unwrap();
    assert!(!examples.is_empty());
    examples.clone()
}

/// A row of which only `keys` are known.
pub fn row(keys: &Value) -> Instance {
    let mut row = json!(Instance::unknown("00000000".into(), 1));
    row.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    serde_json::from_value(row).unwrap()
}

/// Most urgent first.
pub fn rows() -> Vec<Arc<Instance>> {
    let changes = |added, removed| json!({"files": 2, "added": added, "removed": removed});
    let rows = [
        json!({"id": "a1a1a1a1", "status": "waiting", "reason": "dialog", "attention": "dialog", "repo": "storefront",
            "branch": "fix-upload-retry", "name": "fix-upload-retry", "cost": 0.34, "context": {"percent": 27},
            "question": "q1", "detail": "Allow: rm -rf dist node_modules/.cache", "changes": changes(14, 1)}),
        json!({"id": "b2b2b2b2", "status": "error", "attention": "error", "unread": true, "repo": "billing-api",
            "branch": "main", "name": "migrate-invoices", "detail": "400: credit balance is too low"}),
        json!({"id": "c3c3c3c3", "status": "finished", "attention": "result", "unread": true, "repo": "billing-api",
            "branch": "refunds", "name": "refunds", "detail": "Should I keep the old endpoint?", "changes": changes(2, 1)}),
        json!({"id": "d4d4d4d4", "status": "running", "reason": "tool", "tools": ["bash"], "repo": "storefront",
            "branch": "checkout-redesign", "detail": "bash: sleep 1500; npm test", "silent_since": NOW.0 - 600_000}),
        json!({"id": "e5e5e5e5", "status": "running", "reason": "generating", "repo": "storefront", "branch": "main",
            "name": "audit", "children": {"running": 2, "dialog": 0}}),
        json!({"id": "f6f6f6f6", "status": "waiting", "reason": "editor", "repo": "billing-api", "branch": "latest-sdk"}),
        json!({"id": "g7g7g7g7", "status": "waiting", "reason": "editor", "project": "日本語", "name": "test notes", "tmux": null}),
        json!({"id": "h8h8h8h8", "status": "stopped", "reason": "cancelled", "repo": "handbook", "muted": true}),
    ];
    let complete = |(at, mut keys): (u64, Value)| {
        keys["status_since"] = json!(NOW.0 - 40_000 * at * at);
        keys["model"] = "acme/large-2".into();
        let tmux = json!({"socket": "/s", "server_pid": 1, "server_started_at": 1, "session": "work", "session_id": "$0", "window": "pi",
            "window_id": format!("@{at}"), "window_index": at, "pane": format!("%{at}"), "stale": false});
        keys.as_object_mut().unwrap().entry("tmux").or_insert(tmux);
        Arc::new(row(&keys))
    };
    (1..).zip(rows).map(complete).collect()
}

/// Last changed first.
pub fn sessions() -> Vec<SavedSession> {
    let sessions = json!([
        {"path": "/s/1.jsonl", "id": "01a2ae2f-7bc8", "cwd": "/src/shop", "name": "fix upload", "first_message": "the upload fails",
            "modified": NOW.0 - 90_000, "size": 940},
        {"path": "/s/2.jsonl", "id": "01a2ae2f-8697", "cwd": "/src/shop", "first_message": "explain the cart", "held_by": "a1a1a1a1",
            "modified": NOW.0 - 7_200_000, "size": 1_250_000},
        {"path": "/s/3.jsonl", "flaw": "empty", "modified": NOW.0 - 259_200_000, "size": 0},
    ]);
    serde_json::from_value(sessions).unwrap()
}

/// One of each standing.
pub fn tasks() -> Vec<Task> {
    let changes = json!({"files": 2, "added": 14, "removed": 1});
    let tasks = [
        json!({"name": "upload", "state": "committed", "behind": 3, "changes": changes, "cost": 0.34,
            "conflicts": [{"with": "refunds", "files": ["api.js"]}], "instances": ["a1a1a1a1"]}),
        json!({"name": "refunds", "state": "uncommitted", "changes": changes,
            "conflicts": [{"with": "main", "files": ["a.js", "b.js", "c.js"]}, {"with": "upload", "files": ["api.js"]}]}),
        json!({"name": "latest-sdk", "state": "committed", "behind": 12, "changes": changes, "folder": null,
            "pull_request": {"number": 41, "url": "https://example.com/pull/41", "state": "open"}}),
        json!({"name": "checkout-redesign", "state": "uncommitted", "operation": "rebase"}),
        json!({"name": "typo", "state": "landed", "behind": 2, "changes": changes, "cost": 1.5}),
        json!({"name": "audit", "state": "unknown", "unknown": "git did not answer", "host": "box"}),
        json!({"name": "logo", "state": "committed", "unknown": "this git is too old"}),
        json!({"name": "idea", "state": "empty", "conflicts": []}),
    ];
    let complete = |keys: Value| {
        let name = keys["name"].as_str().unwrap();
        let mut task = json!({"id": format!("task-{name}"), "base": "main", "repo": "shop", "main_checkout": "/src/shop",
            "folder": format!("/src/shop.worktrees/{name}"), "instances": [], "port": 4000});
        task.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        serde_json::from_value(task).unwrap()
    };
    tasks.map(complete).into()
}
