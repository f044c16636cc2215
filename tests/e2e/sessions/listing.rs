//! `pictl sessions`.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use crate::support::*;

fn list(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    serde_json::from_value(sandbox.pictl([&["sessions", "--json"], args].concat()).json()).unwrap()
}

fn titles(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let title = |session: &Value| session["name"].as_str().or(session["first_message"].as_str()).unwrap().to_owned();
    list(sandbox, args).iter().map(title).collect()
}

fn append(path: &std::path::Path, text: &str) {
    File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

#[test]
fn files_that_pi_wrote_are_listed_with_their_latest_names() {
    let sandbox = Sandbox::bare();
    let sessions = sandbox.agent_dir().join("sessions");
    sandbox.run(sandbox.command("cp").arg("-R").arg(fixture("pi-sessions")).arg(&sessions)).success();
    let index: Value = fs::read_to_string(sessions.join("index.json")).unwrap().parse().unwrap();

    let all = list(&sandbox, &["--all"]);

    assert_eq!(all.len(), index.as_object().unwrap().len());
    for session in &all {
        let lines: Vec<Value> = fs::read_to_string(session["path"].as_str().unwrap())
            .unwrap()
            .lines()
            .map(|l| l.parse().unwrap())
            .collect();
        let name = lines.iter().rfind(|line| line["type"] == "session_info").map(|line| line["name"].clone());
        assert_eq!(session["id"], lines[0]["id"]);
        assert_eq!(session["cwd"], lines[0]["cwd"]);
        assert_eq!(session["name"], name.unwrap_or_default());
        assert_eq!(session["flaw"], Value::Null);
    }
    assert!(all.iter().any(|session| session["first_message"] == "Why does login fail?"));
}

#[test]
fn the_project_is_the_headers_folder_and_the_newest_comes_first() {
    let sandbox = Sandbox::bare();
    sandbox.session("a-b").user("older").hours_old(2).save();
    sandbox.session("a-b").user("newer").hours_old(1).save();
    sandbox.session("a/b").user("shares the folder's name").save();
    let here = |args: &[&str]| sandbox.run(sandbox.command("pictl").args(args).current_dir(sandbox.folder("a-b")));

    let table = here(&["sessions"]).success().stdout;
    assert!(matches!(&table.lines().collect::<Vec<_>>()[1..], [a, b] if a.ends_with("newer") && b.ends_with("older")));
    assert_eq!(here(&["sessions", "--limit", "1", "--json"]).json().as_array().unwrap().len(), 1);
    assert_eq!(titles(&sandbox, &["--all"]), ["shares the folder's name", "newer", "older"]);
    assert!(sandbox.pictl(["sessions"]).success().stdout.contains("--all"));
}

#[test]
fn the_callers_own_directories_are_used() {
    let sandbox = Sandbox::bare();
    sandbox.rows();
    let other_agent = sandbox.folder("other agent");
    let by_agent = other_agent.join("sessions").join(sandbox.sessions_of("app").file_name().unwrap());
    sandbox.session("app").user("by agent").in_folder(&by_agent).save();
    sandbox.session("app").user("by variable").in_folder(&sandbox.folder("flat")).save();
    sandbox.session("shop").user("another project's").in_folder(&sandbox.folder("flat")).save();
    sandbox.session("app").user("by setting").in_folder(&sandbox.folder("app/kept")).save();

    for (name, value, expected) in
        [("PI_CODING_AGENT_DIR", "~/other agent", "by agent"), ("PI_CODING_AGENT_SESSION_DIR", "~/flat", "by variable")]
    {
        let found = sandbox.run(sandbox.command("pictl").args(["sessions", "--json"]).env(name, value)).json();
        assert!(matches!(&found.as_array().unwrap()[..], [only] if only["first_message"] == expected), "{found}");
    }
    sandbox.write(sandbox.agent_dir().join("settings.json"), r#"{"sessionDir": "kept"}"#);
    assert_eq!(titles(&sandbox, &[]), ["by setting"]);
    assert_eq!(titles(&sandbox, &["--session-dir", "../flat"]), ["by variable"]);
}

#[test]
fn only_what_was_appended_is_read_again_unless_the_file_was_rewritten() {
    let sandbox = Sandbox::bare();
    let session = sandbox.session("app").user("before").message("assistant", json!("x".repeat(200)));
    let text = session.text();
    let path = session.save();
    assert_eq!(titles(&sandbox, &[]), ["before"]);

    fs::write(&path, text.replace("before", "unread")).unwrap();
    append(&path, "{\"type\":\"session_info\",\"na");
    assert_eq!(titles(&sandbox, &[]), ["before"]);
    append(&path, "me\":\"late\"}\n");
    assert_eq!(titles(&sandbox, &[]), ["late"]);
    append(&path, "{\"type\":\"session_info\",\"name\":\"\"}\n");
    assert_eq!(titles(&sandbox, &[]), ["before"]);

    fs::write(&path, text.replace("before", &"rewritten ".repeat(15))).unwrap();
    assert!(titles(&sandbox, &[])[0].starts_with("rewritten"));
}

#[test]
fn a_search_finds_what_was_said_or_named_in_any_project_and_script() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("Привет, МИР").hours_old(1).save();
    sandbox.session("shop").user("q").message("assistant", json!([{"type": "text", "text": "The\n\"Straße\""}])).save();
    sandbox.session("shop").user("x").named("old name").named("Zebra crossing").hours_old(2).save();
    let unsaid = json!([{"type": "image", "data": "secretAAAA"}, {"type": "thinking", "thinking": "secret"}]);
    sandbox.session("app").message("user", unsaid).message("toolResult", json!("secret")).save();

    assert_eq!(titles(&sandbox, &["--search", "мир"]), ["Привет, МИР"]);
    assert_eq!(list(&sandbox, &["--search", "the \"STRAßE"])[0]["snippet"], "The \"Straße\"");
    assert_eq!(titles(&sandbox, &["--search", "zebra"]), ["Zebra crossing"]);
    for unsaid in ["secret", "old name", "content", "timestamp", "\\n", "session_info"] {
        assert_eq!(titles(&sandbox, &["--search", unsaid]), [""; 0], "{unsaid}");
    }
    assert!(sandbox.pictl(["sessions", "--search", &"x".repeat(1001)]).stderr.contains("1,000 bytes"));
}

#[test]
fn damaged_files_are_flagged_unchanged_and_never_given_to_pi() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/pi", "echo \"started $*\"");
    let good = || sandbox.session("app").user("hello").named("HALF").text();
    let version_1 = "{\"type\":\"session\",\"id\":\"v1\"}\n{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":\"hello\"}}\n";
    let files = [
        ("crlf", good().replace('\n', "\r\n"), None),
        ("cut", good() + "{\"type\":\"message\",\"message\":{\"role\":\"user\",\"con", None),
        ("older", version_1.into(), None),
        ("surrogate", good().replace("HALF", r"\ud83d").replace("hello", r"hello\ud83d"), None),
        ("empty", String::new(), Some("empty")),
        ("headless", good().split_once('\n').unwrap().1.into(), Some("no_header")),
        ("broken", good()[5..].into(), Some("broken_header")),
    ];
    let path = |name: &str| sandbox.sessions_of("app").join(format!("{name}.jsonl"));
    for (name, content, _) in &files {
        sandbox.write(path(name), content);
    }

    let listed = list(&sandbox, &[]);
    for (name, content, damage) in &files {
        let session = listed.iter().find(|session| session["path"] == json!(path(name))).unwrap();
        let resumed = sandbox.pictl(["resume", path(name).to_str().unwrap()]);
        assert_eq!(session["flaw"].as_str(), *damage, "{name}");
        assert_eq!(resumed.stdout.contains("started"), damage.is_none(), "{name}");
        assert!(damage.is_some() || session["first_message"].as_str().unwrap().starts_with("hello"), "{name}");
        assert_eq!(&fs::read_to_string(path(name)).unwrap(), content);
    }
    assert!(listed.iter().any(|session| session["name"] == "\u{fffd}" && session["first_message"] == "hello\u{fffd}"));
}

#[test]
fn thousands_of_files_and_a_huge_one_take_little_memory_and_hold_up_no_list() {
    let sandbox = Sandbox::bare();
    for n in 0..3000 {
        sandbox.session("app").user(&format!("small {n}")).hours_old(1).save();
    }
    let huge = sandbox.session("app").save();
    let mut file = File::options().write(true).open(&huge).unwrap();
    file.seek(SeekFrom::End(0)).unwrap();
    let words = "lorem ipsum ".repeat(50_000_000 / 12);
    writeln!(file, r#"{{"type":"message","message":{{"role":"user","content":"{words}needle"}}}}"#).unwrap();
    // The rest is a hole, which reads as one line of 550 MB.
    file.seek(SeekFrom::Start(600_000_000)).unwrap();
    writeln!(file, "\n{{\"type\":\"session_info\",\"name\":\"late rename\"}}").unwrap();

    sandbox.connect();
    let before = process::peak_memory_kib(sandbox.daemon_pid());
    let page = list(&sandbox, &["--limit", "20"]);
    assert_eq!(page.len(), 20);
    assert_eq!(page[0]["name"], "late rename");
    let mut socket = sandbox.connect();
    let search = socket.request("sessions.list", json!({"cwd": sandbox.folder("app"), "search": "needle"}));
    let quick = socket.request("instances.list", json!({}));
    assert_eq!(socket.receive().unwrap()["id"], quick);
    assert!(socket.response(search).unwrap()["sessions"][0]["snippet"].as_str().unwrap().ends_with("ipsum needle"));

    // Less than the long line alone would take.
    assert!(process::peak_memory_kib(sandbox.daemon_pid()) < before + 20_000);
}
