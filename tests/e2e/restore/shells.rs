//! Restoring through bash, zsh and fish.

use std::fs;

use super::{SHELLS, assert_is_an_ordinary_job, entry_files, shut_down, use_shell, wait_entry};
use crate::support::*;

fn pane_of(sandbox: &Sandbox, entry: &Value) -> (Pane, u32) {
    let row =
        sandbox.wait_row("its row", |row| row["session_file"] == entry["session_file"] && row["tmux"].is_object());
    let pane = sandbox.tmux().pane(row["tmux"]["pane"].as_str().unwrap());
    pane.wait_screen("/100k");
    (pane, row["pid"].as_u64().unwrap() as u32)
}

#[test]
fn exact_arguments_reach_pi_through_a_slow_shell_that_drains_its_input() {
    let sandbox = Sandbox::new();
    let agent = sandbox.folder("own agent");
    sandbox.model().configure(&agent);
    fs::create_dir(agent.join("extensions")).unwrap();
    std::os::unix::fs::symlink(sandbox.agent_dir().join("extensions/pictl"), agent.join("extensions/pictl")).unwrap();
    let spy = r#"import { writeFileSync } from "node:fs";
        export default () => writeFileSync("argv.json", JSON.stringify(process.argv.slice(2)));"#;
    let spy = sandbox.write("home/app/spy.ts", spy);
    let sessions = sandbox.folder("it's a\t$HOME folder");
    let launch = ["--model", "mock/m2", "-e", "spy.ts", "--api-key", "none", "--session-id", "old", "--session-dir"];
    let tmux = sandbox.tmux();
    let pi = sandbox.pi().env("PI_CODING_AGENT_DIR", &agent).env("MY_TOKEN", "hunter2").args(launch).args([&sessions]);
    let pi = pi.args(["the opening prompt"]).in_pane(&tmux.window("work"));
    pi.wait_state("finished");
    pi.wait_label();
    let entry = wait_entry(&sandbox, &pi);
    let stored = fs::read_to_string(&entry_files(&sandbox)[0]).unwrap();
    assert!(!stored.contains("hunter2") && !stored.contains("none"), "{stored}");
    assert!(!stored.contains("opening"), "{stored}");

    let mut pid = pi.pid;
    for shell in SHELLS {
        shut_down(&sandbox, &tmux, &[]);
        wait_gone(pid);
        let drain =
            sandbox.script("drain", "old=$(stty -g); stty -icanon min 0 time 30; cat >/dev/null; stty \"$old\"");
        let in_the_shell = if shell == "bash" { "read -r -s -t 3 -N 9999" } else { drain.to_str().unwrap() };
        use_shell(&sandbox, shell, in_the_shell);

        assert_eq!(sandbox.pictl(["restore", "--json"]).json()[0]["outcome"], "restored", "{shell}");

        assert_eq!(sandbox.rows()[0]["session_file"], entry["session_file"]);
        let argv: Value = fs::read_to_string(sandbox.path("home/app/argv.json")).unwrap().parse().unwrap();
        assert_eq!(
            argv,
            json!(["--model", "mock/m2", "-e", spy, "--session-dir", sessions, "--session", entry["session_file"]])
        );
        let pane;
        (pane, pid) = pane_of(&sandbox, &entry);
        assert_eq!(sandbox.restore_entries()[0]["agent_dir"], json!(agent));
        assert_eq!(pane.format("#{window_bell_flag}"), "0", "{shell}");
        assert_is_an_ordinary_job(&sandbox, &pane, pid);
        signal(pid, Signal::TERM);
        wait_gone(pid);
        pane.run("echo 'still' here");
        pane.wait_screen("still here");
    }
    assert_eq!(sandbox.model().labelled_tasks(), ["the opening prompt"]);
    assert_eq!(sandbox.model().requests().len(), 2, "only the first turn and its label");
}

#[test]
fn the_hook_resumes_a_recreated_pane_once_and_not_in_a_nested_shell() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let mut pid = pi.run("hello")["pid"].as_u64().unwrap() as u32;
    let entry = wait_entry(&sandbox, &pi);

    for shell in SHELLS {
        shut_down(&sandbox, &tmux, &[]);
        wait_gone(pid);
        let hook =
            if shell == "fish" { "pictl hook fish | source".into() } else { format!("eval \"$(pictl hook {shell})\"") };
        use_shell(&sandbox, shell, &hook);
        let pane = tmux.window("work");
        pane.run(shell);
        pane.run("echo 'nested' $SHLVL; exit");
        pane.wait_screen("nested ");
        assert_eq!(sandbox.records().len(), 0, "{shell}");

        tmux.run(["respawn-pane", "-k", "-t", &pane.id, shell]);
        let resumed;
        (resumed, pid) = pane_of(&sandbox, &entry);
        assert_eq!(resumed.id, pane.id);
        assert_is_an_ordinary_job(&sandbox, &pane, pid);
        // Until then, the entry is still one of the earlier server, which the hook is right to resume.
        let server: Value = pane.format("#{pid}").parse().unwrap();
        wait_until("its new place", || sandbox.restore_entries(), |all| all[0]["tmux"]["server_pid"] == server);

        signal(pid, Signal::TERM);
        wait_gone(pid);
        pane.run(&format!("clear; echo 'new' shell; exec {shell}"));
        // fish reads ahead, and a line that it has read is lost at the `exec`.
        pane.wait_screen("new shell");
        pane.run("echo 'only' once");
        pane.wait_screen("only once");
        assert_eq!(sandbox.records().len(), 0, "{shell}");
    }
}

#[test]
fn a_restored_entry_keeps_its_old_place_until_tmux_has_told_the_new_one() {
    let sandbox = Sandbox::new();
    sandbox.model();
    let old = super::write_entry(&sandbox, 7, json!({}));
    let pane = sandbox.tmux().window("other");
    let failing_tmux = sandbox.script("failing/tmux", "exit 1");
    sandbox.connect();

    pane.run(&format!("PATH={}:$PATH pictl restore --here key7", failing_tmux.parent().unwrap().display()));

    let new = eventually("the new Pi's entry", || {
        let mut entries =
            entry_files(&sandbox).into_iter().filter_map(|path| fs::read_to_string(path).ok()?.parse().ok());
        entries.find(|entry: &Value| entry["restored_from"] == old["instance"]).ok_or("none")
    });
    assert_eq!(new["tmux"], old["tmux"]);
}

#[test]
fn dash_has_no_line_editor_and_is_not_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec dash'\n");
    super::write_entry(&sandbox, 0, json!({}));
    sandbox.stop_client_clock();

    assert_eq!(sandbox.pictl(["restore", "--json"]).json()[0]["outcome"], "restored");
}
