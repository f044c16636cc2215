//! Where Pis come back, and what happens when one cannot.

use std::fs;

use super::{entry_files, row_of, shut_down, start_and_prompt, use_shell, wait_entry};
use crate::support::*;

#[test]
fn four_of_five_pis_come_back_on_their_own_conversations_with_their_flags() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    let tmux = sandbox.tmux_at("run/gone at reboot/tmux.sock");
    sandbox.folder(tmux.socket.parent().unwrap());
    let first = tmux.window("work");
    tmux.run(["rename-window", "-t", &first.id, "my ##(touch ran) window;"]);
    let far = tmux.window_in("side", &sandbox.folder("shop"));
    tmux.run(["move-window", "-s", &far.id, "-t", "side:5"]);
    let launches = [
        (first.split(), &["--model", "mock/m2"][..]),
        (first, &["--tools", "read"]),
        (tmux.window("work"), &[]),
        (far, &["--tools", "read,bash"]),
        (tmux.window("side"), &[]),
    ];
    let pis = launches.each_ref().map(|(pane, args)| start_and_prompt(&sandbox, pane, args));
    pis[2].0.quit();
    shut_down(&sandbox, &tmux, &pis.each_ref().map(|(pi, _)| pi));
    fs::remove_dir_all(tmux.socket.parent().unwrap()).unwrap();

    assert_eq!(sandbox.pictl(["restore", "--dry-run"]).success().stdout.matches("would go").count(), 4);
    assert!(!tmux.socket.exists());
    let mut both = [(); 2].map(|()| sandbox.spawn(sandbox.command("pictl").arg("restore")));
    let printed = both.each_mut().map(|restore| restore.finish().success().stdout).concat();
    assert!(printed.contains("[4/4]"), "{printed}");
    assert_eq!(printed.matches(": restored in").count(), 4, "{printed}");

    assert_eq!(sandbox.rows().len(), 4);
    for (at, tools) in [(0, 4), (1, 1), (3, 2), (4, 4)] {
        let entry = &pis[at].1;
        let row = row_of(&sandbox, &pis[at].1);
        for key in ["socket", "session", "window_index"] {
            assert_eq!(row["tmux"][key], entry["tmux"][key], "{key}");
        }
        assert_eq!(row["cwd"], entry["cwd"]);
        sandbox.pictl(["send", row["id"].as_str().unwrap(), "again", "--wait"]).success();
        let request = sandbox.model().last_turn();
        assert_eq!(request.texts("user").join(" "), "hello again");
        assert_eq!(request.tools().len(), tools);
        assert_eq!(request.body["model"], if at == 0 { "m2" } else { "m1" });
    }
    assert_eq!(row_of(&sandbox, &pis[0].1)["tmux"]["window"], pis[0].1["tmux"]["window"]);
    assert_eq!(tmux.run(["list-windows", "-a"]).lines().count(), 3);
    assert_eq!(sandbox.pictl(["restore"]).success().stdout, "There is nothing to restore.\n");
}

#[test]
fn a_window_in_three_sessions_comes_back_as_one_pi() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    let tmux = sandbox.tmux();
    let pane = tmux.window("work");
    tmux.run(["new-session", "-d", "-s", "view", "-t", "work"]);
    tmux.window("third");
    tmux.run(["link-window", "-d", "-s", &pane.id, "-t", "third:7"]);
    let (pi, entry) = start_and_prompt(&sandbox, &pane, &[]);
    assert_eq!(sandbox.rows().len(), 1);
    assert_eq!(sandbox.restore_entries().len(), 1);
    shut_down(&sandbox, &tmux, &[&pi]);

    let outcomes = sandbox.pictl(["restore", "--json"]).json();

    assert_eq!(outcomes.as_array().unwrap().len(), 1, "{outcomes:#}");
    assert_eq!(outcomes[0]["outcome"], "restored");
    let row = row_of(&sandbox, &entry);
    assert_eq!(sandbox.rows().len(), 1);
    assert_eq!(row["tmux"]["pane"], tmux.run(["list-panes", "-aF", "#{pane_id}"]));
}

#[test]
fn each_pane_of_one_folder_gets_its_last_session_and_an_unsaved_one_gets_none() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    let saved = sandbox.session("app").user("an earlier conversation").save();
    let tmux = sandbox.tmux();
    let [resuming, forking, leaving] = [(); 3].map(|()| start_and_prompt(&sandbox, &tmux.window("work"), &[]).0);

    resuming.resume("an earlier conversation", &saved);
    resuming.reload();
    leaving.new_session();
    forking.new_session();
    forking.run("first");
    forking.wait_label();
    forking.run("second");
    sandbox.pictl(["daemon", "stop"]).success();
    let fork = forking.fork()["session_file"].take();
    forking.reload();
    assert!(!sandbox.daemon_listens());
    for pi in [&resuming, &forking] {
        wait_entry(&sandbox, pi);
    }
    shut_down(&sandbox, &tmux, &[&resuming, &forking, &leaving]);
    let panes = [(); 3].map(|()| tmux.window("work"));

    sandbox.pictl(["restore"]).success();

    for (pane, session) in [(&panes[0], json!(saved)), (&panes[1], fork)] {
        let row = sandbox.wait_row("a Pi in the pane", |row| row["tmux"]["pane"] == pane.id);
        assert_eq!(row["session_file"], session);
    }
    assert_eq!(sandbox.rows().len(), 2);
    assert_eq!(sandbox.restore_entries().len(), 2);
}

#[test]
fn a_recreated_pane_is_used_only_if_it_matches_and_is_free() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let pis = [(); 4].map(|()| start_and_prompt(&sandbox, &tmux.window("work"), &[]));
    shut_down(&sandbox, &tmux, &pis.each_ref().map(|(pi, _)| pi));

    let busy = tmux.window("work");
    let free = tmux.window("work");
    let moved = tmux.window_in("work", &sandbox.folder("shop"));
    let callers = tmux.window("work");
    assert_eq!(busy.id, pis[0].0.pane.id);
    busy.launch(&sandbox.command("cat"));
    callers.run("pictl restore; echo exit $?");
    callers.wait_screen("exit 0");

    let panes = pis.each_ref().map(|(_, entry)| row_of(&sandbox, entry)["tmux"]["pane"].take());
    assert_eq!(panes[1], free.id);
    assert!([&busy, &moved, &callers].iter().all(|pane| !panes.contains(&json!(pane.id))), "{panes:?}");
    assert!(!busy.screen().contains("restore"));
}

#[test]
fn a_missing_folder_or_file_is_named_and_its_entry_stays() {
    let sandbox = Sandbox::new();
    // With nobody attached, this would end each new session at once.
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --norc'\nset -g destroy-unattached on\n");
    let tmux = sandbox.tmux();
    let pis = ["moved", "emptied", "intact"]
        .map(|name| start_and_prompt(&sandbox, &tmux.window_in(name, &sandbox.folder(name)), &[]));
    shut_down(&sandbox, &tmux, &pis.each_ref().map(|(pi, _)| pi));
    fs::rename(sandbox.path("home/moved"), sandbox.path("home/away")).unwrap();
    fs::remove_file(pis[1].1["session_file"].as_str().unwrap()).unwrap();

    let output = sandbox.pictl(["restore"]);
    assert_eq!(output.code, 1, "{output:?}");
    assert_eq!(sandbox.rows().len(), 1, "{output:?}");
    assert_eq!(sandbox.restore_entries().len(), 3, "{output:?}");
    assert!(output.stdout.contains("home/moved is missing"), "{output:?}");
    assert!(output.stdout.contains("failed: the folder "), "{output:?}");
    assert!(output.stdout.contains(".jsonl is missing"), "{output:?}");

    fs::rename(sandbox.path("home/away"), sandbox.path("home/moved")).unwrap();
    sandbox.pictl(["restore"]);
    assert_eq!(row_of(&sandbox, &pis[0].1)["project"], "moved");
    assert_eq!(sandbox.rows().len(), 2);
    assert_eq!(tmux.run(["show", "-gv", "destroy-unattached"]), "on");
}

#[test]
fn a_missing_pi_program_is_named_and_its_entry_stays() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    let tmux = sandbox.tmux();
    let (pi, mut entry) = start_and_prompt(&sandbox, &tmux.window("work"), &[]);
    shut_down(&sandbox, &tmux, &[&pi]);
    entry["command"] = json!([sandbox.path("uninstalled/pi")]);
    fs::write(&entry_files(&sandbox)[0], entry.to_string()).unwrap();
    let key = sandbox.restore_entries()[0]["key"].take();

    let mut without_pi = sandbox.command(program("pictl"));
    without_pi.args(["restore", "--here", key.as_str().unwrap()]).env("PATH", sandbox.path("bin"));
    let output = sandbox.run(&mut without_pi);

    assert_eq!(output.code, 1, "{output:?}");
    assert!(output.stderr.contains("cannot run pi:"), "{output:?}");
    assert!(output.stderr.contains("PATH"), "{output:?}");
    assert_eq!(sandbox.restore_entries()[0]["state"], "interrupted");
    assert_eq!(sandbox.pictl(["restore", "--json"]).json()[0]["outcome"], "restored");
}

#[test]
fn a_pi_that_is_asking_a_question_is_pending_and_is_not_started_again() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    let tmux = sandbox.tmux();
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &[]);
    shut_down(&sandbox, &tmux, &[&pi]);
    sandbox.write("home/app/.pi/extensions/new.ts", "export default () => {};");

    let clock = sandbox.client_clock();
    let mut restore = sandbox.spawn(sandbox.command("pictl").args(["restore", "--json"]));
    sandbox.wait_record("Pi to be at the question", |record| state(record) == "unknown/starting");
    clock.advance_until("restore to stop waiting", seconds(16), || restore.has_exited(), |exited| *exited);
    assert_eq!(restore.finish().json()[0]["outcome"], "pending");
    assert!(clock.passed() >= seconds(15), "{:?}", clock.passed());

    sandbox.kill_daemon();
    assert_eq!(sandbox.pictl(["restore", "--json"]).json()[0]["outcome"], "pending");

    let pane = tmux.pane(&tmux.run(["list-panes", "-aF", "#{pane_id}"]));
    pane.press(&["Enter"]);
    assert_eq!(row_of(&sandbox, &entry)["tmux"]["pane"], pane.id);
}
