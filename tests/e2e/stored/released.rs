//! The home in `tests/fixtures/0.2.0/`, which release 0.2.0 wrote.

use std::path::Path;

use super::*;
use crate::formats::assert_keeps;

/// Copies the frozen files into the sandbox, with its home in place of `/home/u`.
fn thaw(sandbox: &Sandbox, from: &Path, to: &Path) {
    if from.is_dir() {
        let names = fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name());
        return names.for_each(|name| thaw(sandbox, &from.join(&name), &to.join(&name)));
    }
    sandbox.write(to, fs::read_to_string(from).unwrap().replace("/home/u", sandbox.path("home").to_str().unwrap()));
}

#[test]
fn its_profiles_mail_handoffs_entries_marks_and_settings_all_open() {
    let sandbox = Sandbox::new();
    sandbox.model();
    thaw(&sandbox, &fixture("0.2.0"), &sandbox.path(""));
    let before: Value = fs::read_to_string(sandbox.path("lists.json")).unwrap().parse().unwrap();
    sandbox.write(before["entries"][1]["session_file"].as_str().unwrap(), "Claude Code's own");
    let list = |command: &[&str]| sandbox.pictl([command, &["--json"]].concat()).json();

    for (name, command) in
        [("profiles", &["profile", "ls"][..]), ("handoffs", &["handoffs"]), ("entries", &["restore", "--list"])]
    {
        let (old, new) = (before[name].as_array().unwrap(), list(command));
        assert_eq!(new.as_array().unwrap().len(), old.len(), "{name}");
        old.iter().enumerate().for_each(|(at, old)| assert_keeps(old, &new[at], name));
    }
    assert_eq!(sandbox.connect().call("sessions.paging", json!({}))["page"], 33);
    assert!(matches!(&sandbox.problems()[..], [only] if only["kind"] == "interrupted"));

    sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --noprofile --norc'\n");
    let entry = &before["entries"][0];
    let said = sandbox.pictl(["restore", entry["key"].as_str().unwrap()]).success().stdout;
    assert!(said.contains("restored in") && said.contains("with --tools read --depth 3"), "{said}");
    let row = sandbox.wait_row("its marks", |row| row["muted"] == true && row["unread"] == true);
    assert_eq!([&row["session_file"], &row["name"]], [&entry["session_file"], &entry["name"]]);
    assert_eq!(sandbox.pictl(["send", "before the upgrade", "--wait", "go on"]).success().stdout, "echo: go on\n");

    let _owner = sandbox.pi().args(["--pictl-profile", "work"]).rpc();
    let request = sandbox.model().wait_request("the mail", |request| request.prompt().contains("waiting mail"));
    let said = request.texts("user");
    assert!(said[0] == "the plan" && said.iter().any(|mail| mail.contains("Task: a finished task")), "{said:?}");
    wait_until("no pending mail", || list(&["profile", "ls"]), |profiles| profiles[0]["pending"] == 0);
}
