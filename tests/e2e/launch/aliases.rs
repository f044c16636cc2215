//! The agent's name may be an alias or a function.

use super::*;

const DEFINITIONS: [(&str, &str); 4] = [
    ("bash", "tools=read; alias pi='pi --tools $tools'"),
    ("bash", r#"limit() { command "$1" --tools read "${@:2}"; }; pi() { limit pi "$@"; }"#),
    ("zsh", "tools=read; alias pi='pi --tools $tools'"),
    ("fish", "set tools read; function pi; command pi --tools $tools $argv; end"),
];

#[test]
fn every_command_that_starts_pi_goes_through_it() {
    for (shell, definition) in DEFINITIONS {
        let sandbox = Sandbox::new();
        note_starts(&sandbox);
        sandbox.pictl(["profile", "create", "work"]).success();
        let entry = crate::restore::write_entry(&sandbox, 5, json!({}));
        let on_session = format!("--session {}", entry["session_file"].as_str().unwrap());
        let pane = pane_with(&sandbox, shell, definition);

        for (command, arguments) in [
            ("new -- -nc", "-nc"),
            ("resume 1", &on_session),
            ("connect work", "--pictl-profile work --pictl-connect auto"),
            ("ask work task", "-p --pictl-profile work"),
            ("restore --here key5", &on_session),
            ("restore", &on_session),
        ] {
            pane.run(&format!("clear; pictl {command}; echo 'the' end"));
            assert_eq!(take_start(&sandbox).arguments, format!("--tools read {arguments}"), "{shell}: {command}");
            pane.wait_screen("the end");
        }
        let state = || sandbox.restore_entries()[0]["state"].take();
        wait_until("the entry to be free again", state, |state| state == "interrupted");

        // A start-up file would write into the pipe, so the shell cannot be used.
        pane.run("clear; pictl ask work task | cat; echo 'the' refusal");
        assert!(pane.wait_screen("the refusal").contains("`pi` is an alias or a function"), "{shell}");
        assert!(!sandbox.path("home/started").exists());
    }
}

#[test]
fn it_is_found_in_a_bash_that_a_terminal_has_started_with_a_file_of_its_own() {
    let sandbox = Sandbox::new();
    note_starts(&sandbox);
    sandbox.session("app").user("hello").save();
    let pane = pane_with(&sandbox, "bash", DEFINITIONS[0].1);
    sandbox
        .write("home/integration.sh", r#"[ "$ONCE" ] && { unset ENV ONCE; set +o posix; . ~/.bashrc; PS1='own> '; }"#);

    // As Ghostty and kitty do it, and as VS Code does.
    for start in ["ENV=~/integration.sh bash --posix", "bash --init-file ~/integration.sh"] {
        pane.run(&format!("clear; ONCE=1 {start}"));
        pane.wait_screen("own>");
        pane.run("pictl resume 1; clear; exit");
        assert!(take_start(&sandbox).arguments.starts_with("--tools read"), "{start}");
        pane.wait_screen("ready>");
    }
}

#[test]
fn a_pi_that_is_resumed_through_it_is_an_ordinary_job() {
    for (shell, definition) in &DEFINITIONS[1..] {
        let sandbox = Sandbox::new();
        sandbox.model();
        let session = sandbox.session("app").user("hello").save();
        let pane = pane_with(&sandbox, shell, definition);

        pane.run("pictl resume 1");

        let row = sandbox.wait_row("the Pi", |row| row["session_file"] == json!(session));
        pane.wait_screen("/100k");
        crate::restore::assert_is_an_ordinary_job(&sandbox, &pane, row["pid"].as_u64().unwrap() as u32);
        sandbox.pictl(["send", &pane.id, "--wait", "go on"]).success();
        let entry = wait_until("its entry", || sandbox.restore_entries(), |all| all.len() == 1);
        assert_eq!([&entry[0]["flags"], &entry[0]["reach"]["wrappers"]], [&json!(["--tools", "read"]), &json!([])]);
    }
}
