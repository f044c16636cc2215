//! What version 1 stored and promised. The fixtures in `tests/fixtures/v1/` are frozen: add, never edit.

use std::fs;
use std::path::Path;

use crate::support::sandbox::REPOSITORY;
use crate::support::*;

fn frozen(name: &str) -> Value {
    fs::read_to_string(fixture("v1").join(name)).unwrap().parse().unwrap()
}

/// Everything in `old` is in `new`, which may have more.
#[track_caller]
pub fn assert_keeps(old: &Value, new: &Value, path: &str) {
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, old)| assert_keeps(old, &new[key], &format!("{path}.{key}")))
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn stored_files_open_whole() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/ssh", "exit 255");
    let state = sandbox.folder(sandbox.pictl_home().join("state"));
    let stored = ["attention.json", "restore", "profiles", "history.jsonl"].map(|name| fixture("v1").join(name));
    sandbox.run(sandbox.command("cp").arg("-R").args(stored).arg(&state)).success();
    fs::copy(fixture("v1/config.toml"), sandbox.pictl_home().join("config.toml")).unwrap();
    let mut record = frozen("record.json");
    record.as_object_mut().unwrap().remove("pid");
    let _fake = sandbox.fake().with(record.clone()).start();

    let row = &sandbox.rows()[0];
    for key in ["id", "status", "last_run", "name", "branch", "session_file", "context", "cost", "profile"] {
        assert_keeps(&record[key], &row[key], key);
    }
    assert_eq!(row["unread"], true);

    let settings = sandbox.connect().call("settings.get", json!({}));
    let written: Value = toml::from_str(&fs::read_to_string(fixture("v1/config.toml")).unwrap()).unwrap();
    assert_keeps(&written, &settings, "config");

    let entry = &sandbox.pictl(["restore", "--list", "--json"]).json()[0];
    assert_keeps(&frozen("restore/0123456789abcdef.json"), entry, "entry");
    assert_keeps(&frozen("restore/0123456789abcdef.note")["attempt"], &entry["attempt"], "note");

    let history = sandbox.pictl(["history", "--json"]).json();
    for line in fs::read_to_string(fixture("v1/history.jsonl")).unwrap().lines() {
        let mut old: Value = line.parse().unwrap();
        old.as_object_mut().unwrap().retain(|key, _| !["v", "run", "spent"].contains(&key.as_str()));
        assert_keeps(&old, history.as_array().unwrap().iter().find(|new| new["at"] == old["at"]).unwrap(), "history");
    }

    let found = sandbox.pictl(["handoffs", "--search", "zebra", "--json"]).json();
    assert_keeps(&frozen("profiles/work/handoffs/3f2a9c11.json"), &found[0], "handoff");
    let mut owner = sandbox.connect();
    let membership =
        json!({"profile": "work", "instance": "i", "connect": "off", "cwd": "/", "session_file": "/s", "have": []});
    assert_keeps(
        &frozen("profiles/work/profile.json")["main"],
        &owner.call("seats.open", membership.clone())["main"],
        "main",
    );
    let mail = owner.call("seats.sync", membership)["mail"].to_string();
    assert!(
        ["still to be read", "We chose Redis.", "count the files"].iter().all(|text| mail.contains(text)),
        "{mail}"
    );
    assert!(sandbox.problems().iter().all(|problem| problem["source"] == "host"));
}

#[test]
fn a_file_from_a_later_release_is_named_and_left_alone() {
    let sandbox = Sandbox::bare();
    let newer = r#"{"v": 2, "what": "ever"}"#;
    let files = [
        "attention.json",
        "restore/a.json",
        "profiles/work/profile.json",
        "history.jsonl",
        "ended/a.json",
        "tasks/a.json",
    ];
    let paths = files.map(|file| sandbox.write(sandbox.pictl_home().join("state").join(file), newer));
    sandbox.fake().start().settle("completed");

    assert!(sandbox.pictl(["tell", "work", "hello"]).stderr.contains("upgrade pictl"));
    wait_until("a problem for each", || sandbox.problems(), |problems| problems.len() == files.len());
    for path in &paths {
        assert_eq!(fs::read_to_string(path).unwrap(), newer);
    }
}

/// Each place in a schema as a line, such as `.methods.hello.result.pid: integer`.
fn outline(schema: &Value, definitions: &Value, path: &str, lines: &mut Vec<String>) {
    let list = |key: &str| schema[key].as_array().cloned().unwrap_or_else(|| Vec::from_iter(schema.get(key).cloned()));
    for name in list("$ref") {
        outline(&definitions[name.as_str().unwrap().rsplit('/').next().unwrap()], definitions, path, lines);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        outline(property, definitions, &format!("{path}.{name}"), lines);
    }
    for item in list("items").iter() {
        outline(item, definitions, &format!("{path}[]"), lines);
    }
    for option in ["oneOf", "anyOf"].into_iter().flat_map(list) {
        outline(&option, definitions, path, lines);
    }
    lines.extend(["type", "enum", "const"].into_iter().flat_map(list).map(|kind| format!("{path}: {kind}")));
    lines.extend(list("required").iter().map(|name| format!("{path} requires {name}")));
}

#[test]
fn the_schema_has_all_that_each_release_had_and_demands_no_more() {
    for release in ["v1", "0.2.0"] {
        assert_schema_keeps(&fs::read_to_string(fixture(release).join("schema.json")).unwrap().parse().unwrap());
    }
}

fn assert_schema_keeps(released: &Value) {
    let lines = |schema: &Value| {
        let mut lines = Vec::new();
        outline(schema, &schema["$defs"], "", &mut lines);
        lines.into_iter().collect::<std::collections::BTreeSet<_>>()
    };
    let old = lines(released);
    let new = lines(&Sandbox::bare().pictl(["schema"]).json());
    assert!(old.contains(r#".methods.hello.result.pid: "integer""#));

    // A notification is only written, for `notify.command`.
    let is_stored = |line: &str| line.starts_with(".files.") && !line.starts_with(".files.notification");
    let is_input = |line: &&String| is_stored(line) || line.starts_with(".methods.") && line.contains(".params");
    let demands = |line: &&String| line.contains(" requires ") && is_input(line);
    // No reader is hurt if a value that could be null is now always there.
    let is_null_output = |line: &&String| line.ends_with(r#": "null""#) && !is_input(line);
    let lost: Vec<_> = old.difference(&new).filter(|line| !demands(line) && !is_null_output(line)).collect();
    let existed = |line: &&String| old.contains(&format!("{}: \"object\"", line.split(' ').next().unwrap()));
    let demanded: Vec<_> = new.difference(&old).filter(demands).filter(existed).collect();
    assert!(lost.is_empty(), "{lost:#?}");
    assert!(demanded.is_empty(), "{demanded:#?}");
}

#[test]
fn the_schema_allows_later_words_and_has_the_details_of_errors() {
    let schema = Sandbox::bare().pictl(["schema"]).json();
    let definitions = &schema["$defs"];
    for name in ["Status", "Reason", "Attention", "ErrorKind", "ProblemKind", "Source", "Outcome", "Mode"] {
        let is_any_word =
            |option: &Value| option["type"] == "string" && option.get("const").or(option.get("enum")).is_none();
        assert!(definitions[name]["anyOf"].as_array().unwrap().iter().any(is_any_word), "{name}");
    }
    for key in ["candidates", "sessions", "argv", "receipt", "instance", "holder", "joinable", "exited"] {
        assert!(definitions["ErrorData"]["properties"][key].is_object(), "{key}");
    }
}

/// In the page, `→` is sent, and `←` is part of what comes back.
#[test]
fn the_protocol_pages_examples_hold_and_it_names_every_method() {
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/protocol.md")).unwrap();
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let _fake = sandbox
        .fake()
        .in_pane(&pane)
        .state("running/tool")
        .with(json!({"id": "8ab62e89", "name": "fix upload"}))
        .start();
    let mut socket = sandbox.connect();
    let mut unclaimed: Vec<Value> = Vec::new();

    let examples: Vec<_> =
        page.lines().filter_map(|line| line.split_once(' ')).filter(|(way, _)| ["→", "←"].contains(way)).collect();
    for &(way, message) in &examples {
        let message: Value = message.parse().unwrap();
        if way == "→" {
            socket.send(&message);
            continue;
        }
        let is_it = |other: &Value| (&other["id"], &other["method"]) == (&message["id"], &message["method"]);
        while !unclaimed.iter().any(is_it) {
            unclaimed.extend(socket.receive());
        }
        assert_shows(&message, &unclaimed.remove(unclaimed.iter().position(is_it).unwrap()));
    }
    assert!(examples.len() >= 10);

    let schema = sandbox.pictl(["schema"]).json();
    for name in ["methods", "notifications", "callbacks"]
        .iter()
        .flat_map(|sort| schema["properties"][sort]["properties"].as_object().unwrap().keys())
    {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}

fn assert_shows(example: &Value, real: &Value) {
    match example {
        Value::Object(fields) => fields.iter().for_each(|(key, part)| assert_shows(part, &real[key])),
        Value::Array(items) => {
            assert_eq!(items.len(), real.as_array().unwrap().len(), "{real}");
            for (at, item) in items.iter().enumerate() {
                assert_shows(item, &real[at]);
            }
        }
        _ => assert_eq!(example, real),
    }
}

#[test]
fn a_profile_keeps_its_agents_tasks_its_costs_and_the_answers_about_providers() {
    let sandbox = Sandbox::new();
    let [profile, handoff] = ["team/profile.json", "team/handoff.json"].map(frozen);
    let folder = sandbox.pictl_home().join("state/profiles/work");
    sandbox.write(folder.join("profile.json"), profile.to_string());
    sandbox.write(folder.join("handoffs/3f2a9c11.json"), handoff.to_string());

    let found = sandbox.pictl(["handoffs", "--json"]).json();

    assert_eq!(found[0]["work"], profile["windows"][0]["work"]);
    assert_keeps(&handoff, &found[1], "handoff");
    let saved: Value = fs::read_to_string(folder.join("profile.json")).unwrap().parse().unwrap();
    assert_eq!([&saved["windows"], &saved["providers"]], [&json!([]), &profile["providers"]]);
}
