//! A restored Pi reaches no further than it did, and says what the restart cut off.

use std::fs;

use super::{entry_files, row_of, shut_down, start_and_prompt, use_shell, wait_entry};
use crate::support::*;

/// A sandbox in which the folder `$1` is read-only.
const BOXED: &str = r#"unshare -rm sh -ec 'mount --bind -o ro "$1" "$1"; shift; "$@"' sh "$@""#;
const WRITER: &str = r#"import { writeFileSync } from "node:fs";
    export default () => { try { writeFileSync(process.env.HOME + "/precious/written", ""); } catch {} };"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.model();
    use_shell(&sandbox, "bash", "");
    sandbox
}

/// Ends the Pis that are left, as a reboot would, and restores the only entry.
fn restart(sandbox: &Sandbox, variables: &[(&str, &str)]) -> (Value, String) {
    let pids: Vec<_> = sandbox.records().iter().map(|record| record["pid"].as_u64().unwrap() as u32).collect();
    shut_down(sandbox, &sandbox.tmux(), &[]);
    pids.into_iter().for_each(wait_gone);
    let output = sandbox.run(sandbox.command("pictl").args(["restore", "--json"]).envs(variables.iter().copied()));
    let line = output.stdout.parse::<Value>().unwrap()[0].take();
    assert_eq!(output.code, i32::from(line["outcome"] != "restored"), "{output:?}");
    (line["outcome"].clone(), line["detail"].as_str().unwrap().into())
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's user namespaces")]
fn a_sandboxed_pi_comes_back_in_the_same_sandbox_or_takes_no_turn() {
    let sandbox = sandbox();
    sandbox.script("bin/boxed", BOXED);
    sandbox.write(sandbox.agent_dir().join("extensions/writer.ts"), WRITER);
    let written = sandbox.folder("precious").join("written");
    sandbox.rows();
    sandbox.tmux().window("work").run("boxed ~/precious pi hello");
    let is_placed = |all: &Vec<Value>| all.first().is_some_and(|entry| entry["tmux"].is_object());
    let entry = wait_until("its entry", || sandbox.restore_entries(), is_placed).remove(0);

    let (outcome, why) = restart(&sandbox, &[]);
    assert_eq!(outcome, "failed");
    assert!(why.contains("in a sandbox under `boxed`") && why.contains("boxed … pi --session /"), "{why}");
    assert!(sandbox.records().is_empty() && !written.exists());

    sandbox.script("bin/jail", r#"exec boxed ~/precious "$@""#);
    use_shell(&sandbox, "bash", r#"confined() { jail "$@"; }; alias pi='confined pi'"#);
    assert_eq!(restart(&sandbox, &[]).0, "restored");
    sandbox.pictl(["send", row_of(&sandbox, &entry)["id"].as_str().unwrap(), "--wait", "go on"]).success();
    assert!(!written.exists());

    use_shell(&sandbox, "bash", "alias pi='boxed ~/app pi'");
    let (outcome, why) = restart(&sandbox, &[]);
    assert!(outcome == "held" && why.contains("it lacks its sandbox"), "{why}");
}

#[test]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable-processes"), ignore = "needs Linux's pid namespaces")]
fn no_daemon_or_tmux_is_started_in_an_agents_sandbox_and_none_is_signalled_from_there() {
    let sandbox = sandbox();
    let boxed = |command: &str| {
        let mut unshare = sandbox.command("unshare");
        sandbox
            .run(unshare.args(["-rpf", "--mount-proc", "sh", "-c", &format!("{command}; exit")]).env("AI_AGENT", "pi"))
    };
    let assert_refused = |command: &str, words: &str| {
        let output = boxed(command);
        assert!(output.code == 1 && output.stderr.contains(words), "{output:?}");
    };
    assert_refused("pictl daemon start --unless-stopped", "not started inside an agent's sandbox");
    // Here the processes outside can be seen, and one without a terminal stands between.
    let agent = sandbox.script("bin/agent/pi", "setsid -w timeout 20 pictl ls; exit");
    let output = sandbox.run(sandbox.command("unshare").arg("-rmf").arg(agent).env("AI_AGENT", "pi"));
    assert!(output.stderr.contains("not started inside an agent's sandbox"), "{output:?}");
    assert!(!sandbox.daemon_listens());

    sandbox.rows();
    assert_eq!(boxed("pictl daemon status --json").json()["pid"], Value::Null);
    assert_refused("pictl daemon stop", "outside this sandbox");
    assert!(sandbox.daemon_listens() && !sandbox.pictl_home().join("state/stopped").exists());
    assert_refused("pictl new", "tmux is not running, and is not started inside");
}

#[test]
fn a_conversation_goes_to_no_other_provider_or_account_and_no_other_variable_reaches_it() {
    let sandbox = sandbox();
    let models = sandbox.agent_dir().join("models.json");
    let mut providers: Value = fs::read_to_string(&models).unwrap().parse().unwrap();
    providers["providers"]["work"] = providers["providers"]["mock"].clone();
    providers["providers"]["work"]["apiKey"] = "$WORK_KEY".into();
    fs::write(models, providers.to_string()).unwrap();
    let session = sandbox.session("app").entry(json!({"type": "model_change", "provider": "work", "modelId": "m1"}));
    let session = session.user("the merger plan").save();
    let pi =
        sandbox.pi().env("WORK_KEY", "hunter2").env("PI_GUARD", "1").args(["--session".as_ref(), session.as_os_str()]);
    let entry = wait_entry(&sandbox, &pi.in_pane(&sandbox.tmux().window("work")));
    let stored = || fs::read_to_string(&entry_files(&sandbox)[0]).unwrap();
    let before = stored();
    assert!(!before.contains("hunter2"), "{before}");

    for (variables, reason) in
        [(&[][..], "its model was work/m1, and is mock/m1"), (&[("WORK_KEY", "other")], "it has another account")]
    {
        let (outcome, why) = restart(&sandbox, variables);
        assert!(outcome == "held" && why.ends_with(reason), "{why}");
        let row = row_of(&sandbox, &entry);
        assert_eq!((&row["attention"], &row["held"]), (&json!("dialog"), &json!(true)));
        assert_eq!(sandbox.pictl(["send", row["id"].as_str().unwrap(), "go on"]).code, 1);
        assert_eq!((stored(), sandbox.model().requests().len()), (before.clone(), 0));
    }

    use_shell(&sandbox, "bash", "export ADDED_SINCE=1");
    assert_eq!(restart(&sandbox, &[("WORK_KEY", "hunter2"), ("CLIENT_TOKEN", "x")]).0, "restored");
    sandbox.model().on("look", [Reply::bash(r#"echo "$WORK_KEY/$PI_GUARD/$CLIENT_TOKEN/$ADDED_SINCE""#)]);
    sandbox.pictl(["send", row_of(&sandbox, &entry)["id"].as_str().unwrap(), "--wait", "look"]).success();
    assert_eq!(sandbox.model().last_turn().texts("tool")[0].trim(), "hunter2/1//");

    // An entry of release 0.2.0 has no `reach`, but its session still names the provider.
    super::shut_down(&sandbox, &sandbox.tmux(), &[]);
    sandbox.wait_rows(0);
    let mut old: Value = stored().parse().unwrap();
    old.as_object_mut().unwrap().remove("reach");
    fs::write(&entry_files(&sandbox)[0], old.to_string()).unwrap();
    assert!(sandbox.pictl(["restore"]).stdout.contains("its model was work/m1"));
}

#[test]
fn an_extensions_command_does_not_end_a_hold() {
    let sandbox = sandbox();
    let (_, entry) = start_and_prompt(&sandbox, &sandbox.tmux().window("work"), &[]);
    let sender = r#"import { writeFileSync } from "node:fs";
        export default (pi) => {
            pi.on("resources_discover", () => { setTimeout(() => pi.sendUserMessage("/skill:deploy")); });
            pi.on("agent_settled", () => writeFileSync(process.env.HOME + "/settled", ""));
        };"#;
    sandbox.write(sandbox.agent_dir().join("extensions/sender.ts"), sender);
    use_shell(&sandbox, "bash", "alias pi='pi --tools read,bash'");

    assert_eq!(restart(&sandbox, &[]).0, "held");

    eventually("the end of its run", || fs::read(sandbox.path("home/settled")));
    assert_eq!(row_of(&sandbox, &entry)["held"], true);
    assert!(!sandbox.model().last_turn().texts("user").concat().contains("deploy"));
}

#[test]
fn a_run_that_was_cut_off_needs_the_user_and_names_its_lost_prompts_until_the_next_run() {
    let sandbox = sandbox();
    let (pi, entry) = start_and_prompt(&sandbox, &sandbox.tmux().window("work"), &[]);
    let work = sandbox.model().hold("slow");
    pi.submit("slow");
    work.wait_reached();
    pi.submit("typed");
    sandbox.pictl(["send", &pi.id(), "sent"]).success();
    wait_until("both in its entry", || sandbox.restore_entries(), |all| all[0]["unfinished"]["queued"] == 2);

    for _ in 0..2 {
        assert_eq!(restart(&sandbox, &[]).0, "restored");
        let row = sandbox.wait_row("it to need the user", |row| row["attention"] == "error");
        assert_eq!(row["detail"], "its run was cut off, and 2 queued prompts were lost");
        wait_until("its own entry", || sandbox.restore_entries(), |all| all[0]["instance"] == row["id"]);
    }
    sandbox.pictl(["send", row_of(&sandbox, &entry)["id"].as_str().unwrap(), "--wait", "go on"]).success();
    let nothing = json!({"running": false, "failed": false, "queued": 0});
    wait_until("nothing unfinished", || sandbox.restore_entries(), |all| all[0]["unfinished"] == nothing);
}

#[test]
fn a_pi_that_shares_a_session_or_only_looks_at_it_leaves_its_entry() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let (first, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &[]);
    let visit =
        || sandbox.pi().args(["--session", entry["session_file"].as_str().unwrap()]).in_pane(&tmux.window("work"));

    let sharer = visit();
    sharer.run("mine too");
    sharer.quit();
    signal(first.pid, Signal::KILL);
    sandbox.wait_rows(0);
    visit().quit();

    assert!(matches!(&sandbox.restore_entries()[..], [only] if only["instance"] == entry["instance"]));
}

#[test]
fn an_older_daemon_restores_nothing_and_is_named() {
    let sandbox = Sandbox::bare();
    super::write_entry(&sandbox, 0, json!({}));
    sandbox.run(sandbox.command(sandbox.copy_older_programs("old").join("pictl")).arg("ls")).success();

    let refused = sandbox.pictl(["restore"]);

    assert!(refused.code == 1 && refused.stderr.contains("nothing was started, because the daemon (0.0.1) is older"));
    assert_eq!(entry_files(&sandbox).len(), 1);
}
