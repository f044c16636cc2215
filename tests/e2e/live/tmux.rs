//! Servers of every sort, and what is left when one fails.

use std::fs;

use crate::support::process::quote;
use crate::support::sandbox::tools;
use crate::support::*;

/// Puts a tmux first on PATH that runs `before`, and then the real one.
fn stand_in(sandbox: &Sandbox, before: &str) {
    sandbox.script("bin/tmux", &format!("{before}\nexec {} \"$@\"", quote(tools().join("tmux"))));
}

#[test]
fn every_server_is_in_one_list() {
    let sandbox = Sandbox::bare();
    let servers = [sandbox.tmux(), sandbox.tmux_named("side"), sandbox.tmux_at("own,path.sock")];
    let _reporting = sandbox.fake().in_pane(&servers[2].window("c")).start();
    let _silent = [0, 1].map(|n| sandbox.fake().named_pi().without_record().in_pane(&servers[n].window("w")).start());

    let mut sockets: Vec<_> = sandbox.wait_rows(3).iter().map(|row| row["tmux"]["socket"].to_string()).collect();
    sockets.sort();
    sockets.dedup();
    assert_eq!(sockets.len(), 3, "{sockets:?}");
}

#[test]
fn odd_names_and_folders_are_listed_on_every_version() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        let tmux = sandbox.tmux().using(version);
        let folders = ["new\nline", "t\tab", "p|pe", "back\\slash", "#S", "日本"].map(|name| sandbox.folder(name));
        let start = |folder: &std::path::PathBuf| {
            let pane = tmux.window_in("work", folder);
            tmux.run(["rename-window", "-t", &pane.id, "a|##S 日本"]);
            sandbox.fake().named_pi().without_record().in_pane(&pane).start()
        };
        let _fakes = folders.each_ref().map(start);

        let rows = sandbox.wait_rows(folders.len());
        for folder in &folders {
            let found = rows.iter().find(|row| row["cwd"] == json!(folder));
            assert_eq!(found.map(|row| &row["tmux"]["window"]), Some(&json!("a|#S 日本")), "{version} {folder:?}");
        }
        assert_eq!(sandbox.problems(), [] as [Value; 0], "{version}");
    }
}

#[test]
fn a_closed_pane_is_gone_but_a_failing_tmux_is_only_named() {
    let sandbox = Sandbox::bare();
    let panes = [(); 3].map(|()| sandbox.tmux().window("work"));
    let fakes = panes.each_ref().map(|pane| sandbox.fake().in_pane(pane).start());
    panes[0].kill();
    wait_gone(fakes[0].pid);
    stand_in(&sandbox, "[ ! -e \"$HOME/fault\" ] || . \"$HOME/fault\"");
    assert_eq!(sandbox.rows().len(), 2);

    for (fault, kind, advice) in [
        ("echo out of memory >&2; exit 1", "failed", "out of memory"),
        ("echo rubbish; exit", "broken", "cannot be read"),
        ("echo half; sleep 600 & exit", "timeout", "another version"),
        ("exec sleep 600", "timeout", "another version"),
    ] {
        let fault = sandbox.write("home/fault", fault);
        sandbox.expire_last_poll();
        let is_named = |problem: &Value| problem["kind"] == kind && problem["message"].to_string().contains(advice);
        wait_until(kind, || sandbox.problems(), |problems| problems.iter().any(is_named));
        assert!(sandbox.wait_rows(2).iter().all(|row| row["tmux"]["stale"] == true && row["status"] == "waiting"));

        fs::remove_file(fault).unwrap();
        sandbox.expire_last_poll();
        sandbox.wait_row("tmux to answer again", |row| row["tmux"]["stale"] == false);
    }
}

#[test]
fn a_server_that_the_tmux_on_path_cannot_talk_to_is_reached_by_its_own_binary() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux().using("tmux-latest");
    let panes = [(); 2].map(|()| tmux.window("work"));
    let fake = sandbox.fake().in_pane(&panes[1]).start();
    let client = tmux.attach("work");
    std::os::unix::fs::symlink(tools().join("tmux-3.2"), sandbox.path("bin/tmux")).unwrap();
    assert_ne!(sandbox.run(sandbox.command("tmux").arg("list-sessions")).code, 0, "these two versions do talk");

    assert_eq!(fake.wait_state("waiting/editor")["tmux"]["pane"], panes[1].id);
    sandbox.pictl(["jump", &fake.id, "--client", &client.name]).success();
    client.wait_viewing(&panes[1]);
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}

#[test]
fn a_server_with_no_session_is_no_problem() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    pane.tmux.run(["set", "-s", "exit-empty", "off"]);
    pane.kill();
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}

#[test]
fn a_hung_server_hides_no_other() {
    let sandbox = Sandbox::bare();
    let hung = sandbox.tmux_named("hung");
    let healthy = sandbox.tmux();
    let fakes = [&hung, &healthy].map(|tmux| sandbox.fake().in_pane(&tmux.window("work")).start());
    signal(hung.pid(), Signal::STOP);

    let rows = sandbox.rows();

    assert!(rows.iter().any(|row| row["pid"] == fakes[0].pid));
    assert!(rows.iter().any(|row| row["pid"] == fakes[1].pid && row["tmux"]["stale"] == false));
    assert!(matches!(&sandbox.problems()[..], [only] if only["message"].to_string().contains("/hung gave no answer")));
}

/// macOS refuses a connection to a stopped server once enough are waiting. A socket with no listener stands in for that.
#[test]
fn a_stopped_server_that_refuses_connections_has_not_ended() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let _fake = sandbox.fake().in_pane(&tmux.window("work")).start();
    sandbox.wait_row("its pane", |row| row["tmux"]["stale"] == false);
    signal(tmux.pid(), Signal::STOP);
    let refusing = sandbox.path("refusing.sock");
    drop(std::os::unix::net::UnixListener::bind(&refusing).unwrap());
    fs::rename(refusing, &tmux.socket).unwrap();

    let is_named = |problem: &Value| problem["message"].to_string().contains("takes no connections");
    sandbox.daemon_clock().advance(seconds(3));
    wait_until("the problem", || sandbox.problems(), |problems| problems.iter().any(is_named));
    assert_eq!(sandbox.rows()[0]["tmux"]["stale"], true);
}

#[test]
fn an_idle_daemon_asks_tmux_nothing_and_a_list_asks_it_once() {
    let sandbox = Sandbox::bare();
    let panes: Vec<_> = (0..10).map(|_| sandbox.tmux().window("work")).collect();
    let fakes: Vec<_> = panes.iter().map(|pane| sandbox.fake().in_pane(pane).start()).collect();
    stand_in(&sandbox, "echo \"$*\" | head -n 1 >>\"$HOME/calls\"");
    let log = || fs::read_to_string(sandbox.path("home/calls")).unwrap();
    let calls = || log().lines().count();
    let _unplaced = sandbox.fake().without_heartbeat().start();
    let mut subscriber = sandbox.connect();
    subscriber.subscribe();
    // The daemon's start ends with asking whether the tmux plugin is loaded.
    wait_until("the question about the plugin", log, |log| log.contains("show -gqv @pictl"));
    let settled = calls();

    // The one fake without a heartbeat turns stale, which shows that the daemon has dealt with 15 seconds.
    let beat_and_listen = || {
        for fake in &fakes {
            fake.beat();
        }
        subscriber.updates_so_far()
    };
    let has_stale = |rows: &Vec<Value>| rows.iter().any(|row| state(row) == "unknown/stale");
    sandbox.daemon_clock().advance_until("a stale row", seconds(15), beat_and_listen, has_stale);

    assert_eq!(calls(), settled);
    sandbox.rows();
    assert_eq!(calls(), settled + 1);
}

#[test]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable-processes"), ignore = "needs Linux's /proc")]
fn a_program_that_a_pi_is_about_to_start_is_no_agent() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    // A real Pi's fork is too brief to await, so a shell with its name stands in.
    pane.run(r#"ln -s "$BASH" pi; exec ./pi -c '(echo "forked $((6 * 7))"; read -r); :'"#);
    pane.wait_screen("forked 42");

    let row = sandbox.wait_rows(1).remove(0);

    assert_eq!(row["pid"].to_string(), pane.format("#{pane_pid}"));
    assert_eq!(sandbox.rows_with_children().len(), 1);
}
