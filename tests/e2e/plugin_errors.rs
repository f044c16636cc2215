//! What goes wrong inside a plugin is told: swallowed errors in the daemon's log, and misfits by `doctor`.

use std::fs;

use crate::support::*;

fn log_of(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.pictl_home().join("state/pid.log")).unwrap_or_default()
}

/// The first line of the daemon's log that has all of `words`.
fn wait_logged(sandbox: &Sandbox, words: &[&str]) -> String {
    let find = || log_of(sandbox).lines().find(|line| words.iter().all(|word| line.contains(word))).map(String::from);
    eventually("the error in the log", || find().ok_or_else(|| log_of(sandbox)))
}

#[test]
fn an_error_that_pi_swallows_is_logged_once_with_its_place_and_without_its_message() {
    let sandbox = Sandbox::new();
    // Pi draws it at the pane's width, and only the row's detail at 200 columns.
    let broken = r#"export default (pi) => pi.registerCommand("broken", { handler: (_text, ctx) =>
        ctx.ui.custom((_tui, _theme, _keys, done) => ({ invalidate() {}, handleInput: () => done(), render(width) {
            if (width === 200) throw new RangeError("the password is hunter2");
            return ["BROKEN"];
        } })) });"#;
    let pi = sandbox.pi().args(["-e"]).args([sandbox.write("broken.ts", broken)]);
    let pi = pi.in_pane(&sandbox.tmux().window("work"));
    for _ in 0..2 {
        pi.submit("/broken");
        pi.wait_row("the dialog", |row| row["detail"] == "A dialog is open");
        pi.pane.press(&["x"]);
        pi.wait_state("waiting/editor");
    }

    let line = wait_logged(&sandbox, &["WARN", "place=\"dialog\"", "kind=\"RangeError\"", "headingOf"]);
    assert!(line.contains(&format!("Pi {:.6}", pi.id())), "{line}");
    assert_eq!(log_of(&sandbox).matches("RangeError").count(), 1);
    // This file would fail the test, as it does any in which a Pi swallows an error of its own.
    let file = sandbox.pictl_home().join("state/extension.log");
    let noted = fs::read_to_string(&file).unwrap();
    assert!(noted.contains("dialog: RangeError"), "{noted}");
    assert!(!(noted + &log_of(&sandbox)).contains("hunter2"));
    fs::remove_file(file).unwrap();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn a_failure_that_claude_code_swallows_is_logged() {
    offline(|| logs_an_entry_that_cannot_be_written(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn a_failure_that_opencode_swallows_is_logged() {
    offline(|| logs_an_entry_that_cannot_be_written(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_has_a_failure_that_it_swallows_logged() {
    offline(|| logs_an_entry_that_cannot_be_written(Kind::OpenCode2));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codex_has_a_failure_that_its_launcher_swallows_logged() {
    offline(|| logs_an_entry_that_cannot_be_written(Kind::Codex));
}

fn logs_an_entry_that_cannot_be_written(kind: Kind) {
    let sandbox = Sandbox::new();
    sandbox.set_up_agent(kind);
    let entries = sandbox.pictl_home().join("state/restore");
    let _ = fs::remove_dir(&entries);
    sandbox.write(&entries, "a file where the folder should be");
    let agent = sandbox.start_agent(kind, &sandbox.tmux().window("work"), &[]);
    agent.wait_ready();
    assert_eq!(agent.pictl("send", &["--wait", "hunter2"]).success().stdout, "echo: hunter2\n");

    wait_logged(&sandbox, &[kind.title(), "place=\"restore entry\"", "cause=\"1\""]);
    assert!(!log_of(&sandbox).contains("hunter2"));
}

#[test]
fn the_log_takes_only_so_many_errors_of_only_such_a_size() {
    let sandbox = Sandbox::new();
    sandbox.rows();
    let long = "x\n".repeat(5000);
    let error = json!({"place": long, "kind": long, "cause": long, "frames": vec![&long; 20]});
    let mut socket = sandbox.connect();
    for _ in 0..70 {
        socket.call("link.log", json!({"id": "flood", "error": error}));
    }

    let log = log_of(&sandbox);
    let lines: Vec<_> = log.lines().filter(|line| line.contains("flood")).collect();
    assert_eq!(lines.len(), 60);
    assert!(lines.iter().all(|line| line.len() < 4000 && line.ends_with(']')), "{}", lines[0]);
    assert_eq!(log.matches("the rest are not logged").count(), 1);
}

#[test]
fn doctor_names_each_private_part_that_no_longer_fits_and_pi_works_on() {
    let sandbox = Sandbox::new();
    let misfits = || {
        let findings = sandbox.pictl(["doctor", "--json"]).stdout;
        let findings: Vec<Value> = serde_json::from_str(&findings).unwrap();
        let about_pi = findings.iter().filter(|finding| finding["check"] == "Pi's parts");
        about_pi.map(|finding| format!("{} {}", finding["level"], finding["message"])).collect::<Vec<_>>()
    };
    let intact = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("intact"));
    intact.run("one");
    intact.submit("/ask editor");
    intact.wait_state("waiting/dialog");
    assert_eq!(misfits(), [""; 0]);

    // This stands for a release of Pi that has changed four of them.
    let changed = r#"import { AgentSession, ExtensionRunner } from "@earendil-works/pi-coding-agent";
        Object.defineProperty(AgentSession.prototype, "dispose", { writable: false });
        delete ExtensionRunner.prototype.createToolContext;
        export default (pi) => pi.on("session_start", (_event, ctx) => {
            ctx.ui.setWidget = () => {};
            Object.freeze(ctx.ui);
        });"#;
    let pi = sandbox.pi().args(["-e"]).args([sandbox.write("changed.ts", changed)]);
    let pi = pi.in_pane(&sandbox.tmux().window("changed"));
    assert_eq!(sandbox.pictl(["send", &pi.id(), "ping", "--wait"]).success().stdout, "echo: ping\n");

    let found = misfits();
    let parts = ["AgentSession", "ctx.ui", "getFocusedComponent", "session.extensionRunner"];
    assert_eq!(found.len(), parts.len(), "{found:#?}");
    for (finding, part) in found.iter().zip(parts) {
        assert!(finding.starts_with(&format!("\"warning\" \"{part} no longer fits")), "{finding}");
    }
}
