//! Whose client moves, and where to.

use crate::support::*;

#[test]
fn a_jump_moves_the_callers_client_to_the_exact_pane_and_no_other() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let mine = tmux.window("mine");
    let theirs = tmux.window("theirs");
    tmux.window("work");
    let pi = sandbox.pi().in_pane(&tmux.window("work").split());
    let me = tmux.attach("mine");
    let other = tmux.attach("theirs");

    other.terminal.run("echo the latest to type");
    theirs.wait_screen("the latest to type");
    mine.run(&format!("pictl jump {}", &pi.id()[..6]));

    me.wait_viewing(&pi.pane);
    assert_eq!(other.pane_id(), theirs.id);
}

#[test]
fn of_two_clients_on_one_session_the_last_to_type_moves() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let shell = tmux.window("shared");
    let pane = tmux.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();
    let first = tmux.attach("shared");
    let second = tmux.attach("shared");

    first.terminal.run(&format!("pictl jump {}", fake.id));

    first.wait_viewing(&pane);
    assert_eq!(second.pane_id(), shell.id);
}

#[test]
fn when_two_clients_could_be_the_callers_that_is_reported_and_neither_moves() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let shell = tmux.window("shared");
    tmux.run(["new-session", "-d", "-s", "view", "-t", "shared"]);
    let pane = tmux.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();
    let clients = ["shared", "view"].map(|session| tmux.attach(session));
    // Across sessions, tmux tells only in which second a client was last active.
    let type_in_both = || {
        for client in &clients {
            let mark = sandbox.unique_path("typed");
            client.terminal.run(&format!("touch {}", mark.display()));
            wait_until("the typed command to run", || mark.exists(), |exists| *exists);
        }
        clients.each_ref().map(|client| client.format("#{client_activity}"))
    };
    wait_until("both to type within one second", type_in_both, |[one, other]| one == other);

    shell.run(&format!("clear; pictl jump {}; echo exit $?", fake.id));

    let screen = shell.wait_screen("exit 1").replace('\n', "");
    assert!(screen.contains("several tmux clients"), "{screen}");
    assert!(screen.contains("--client"), "{screen}");
    for client in &clients {
        assert_eq!(client.pane_id(), shell.id);
    }
}

#[test]
fn with_nobody_viewing_the_callers_session_nobody_moves() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let unseen = tmux.window("unseen");
    let elsewhere = tmux.window("elsewhere");
    let pane = tmux.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();
    let client = tmux.attach("elsewhere");

    unseen.run(&format!("pictl jump {}; echo exit $?", fake.id));
    assert!(unseen.wait_screen("exit 1").contains("no tmux client is showing"));
    let refusal = sandbox.connect().try_call("instances.jump", json!({"target": fake.id})).unwrap_err();
    assert_eq!(refusal["data"]["kind"], "no_client");
    assert_eq!(refusal["data"]["argv"][3], "attach-session");
    assert!(refusal["message"].as_str().unwrap().contains("run this inside tmux"), "{refusal}");
    assert_eq!(client.pane_id(), elsewhere.id);

    let jumped = sandbox.pictl(["jump", &fake.id, "--client", &client.name, "--json"]).json();
    assert_eq!(jumped["client"], client.name);
    assert_eq!(jumped["tmux"]["pane"], pane.id);
    assert_eq!(client.pane_id(), pane.id);
}

#[test]
fn outside_tmux_a_jump_attaches() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    tmux.window("work");
    let pane = tmux.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();

    sandbox.terminal().run(&format!("pictl jump {}", fake.pid));

    wait_until("a client", || tmux.run(["list-clients", "-F", "#{pane_id}"]), |viewed| *viewed == pane.id);
}

#[test]
fn a_jump_crosses_to_another_server_and_back() {
    let sandbox = Sandbox::bare();
    let here = sandbox.tmux();
    let there = sandbox.tmux_at("else where.sock");
    let shell = here.window("main");
    let pane = there.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();
    let client = here.attach("main");

    shell.run(&format!("pictl jump {}", fake.id));
    wait_until("the client to cross", || there.clients(), |clients| *clients == [client.name.clone()]);
    sandbox.pictl(["back", "--client", &client.name]).success();
    wait_until("the client to return", || here.clients(), |clients| *clients == [client.name.clone()]);
}

#[test]
fn a_window_in_three_sessions_is_one_row_and_the_client_keeps_its_session() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    tmux.window("work");
    let pane = tmux.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();
    tmux.run(["new-session", "-d", "-s", "view", "-t", "work"]);
    tmux.window("third");
    tmux.run(["link-window", "-d", "-s", &pane.id, "-t", "third:7"]);
    assert_eq!(sandbox.rows().len(), 1);

    for session in ["view", "third"] {
        let client = tmux.attach(session);
        sandbox.pictl(["jump", &fake.id, "--client", &client.name]).success();
        assert_eq!(client.format("#{session_name} #{pane_id}"), format!("{session} {}", pane.id));
    }
}

#[test]
fn tmux_sees_no_client_of_ours_and_a_monitor_is_never_moved() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let shell = tmux.window("main");
    let pane = tmux.window("work");
    let fake = sandbox.fake().in_pane(&pane).start();
    let person = tmux.attach("main");
    let monitor = ["-C", "attach", "-t", "main", "-f", "no-output,ignore-size"];
    let _monitor = sandbox.spawn(sandbox.command("tmux").args(monitor));
    wait_until("the monitor", || tmux.clients().len(), |count| *count == 2);
    let shape = || tmux.run(["list-windows", "-aF", "#{session_attached} #{window_width}x#{window_height}"]);
    let before = shape();

    for _ in 0..5 {
        sandbox.wait_rows(1);
        sandbox.kill_daemon();
    }
    assert_eq!(shape(), before);
    assert_eq!(tmux.clients().len(), 2);

    shell.run(&format!("pictl jump {}", fake.id));
    person.wait_viewing(&pane);
    assert!(tmux.run(["list-clients", "-F", "#{client_control_mode} #{session_name}"]).contains("1 main"));
}

#[test]
fn a_reused_pane_id_is_not_the_old_pis() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let old = tmux.window("work");
    let claim = json!({"tmux": {"socket": tmux.socket, "server_pid": tmux.pid(), "pane": old.id}});
    let survivor = sandbox.fake().with(claim).start();
    assert_eq!(sandbox.rows()[0]["tmux"]["pane"], old.id);

    tmux.kill();
    let editor = tmux.window("new");
    let shell = tmux.window("other");
    assert_eq!(editor.id, old.id);
    let client = tmux.attach("other");

    let refusal = sandbox.pictl(["jump", &survivor.id, "--client", &client.name]);
    assert_eq!(refusal.code, 1);
    assert_eq!(client.pane_id(), shell.id);
    sandbox.wait_row("no place", |row| row["tmux"].is_null());
}

#[test]
fn an_unknown_or_ambiguous_target_exits_with_3() {
    let sandbox = Sandbox::bare();
    let _fakes = ["fix login", "fix upload"].map(|name| sandbox.fake().with(json!({"name": name})).start());

    let ambiguous = sandbox.pictl(["jump", "fix"]);
    assert_eq!(ambiguous.code, 3);
    assert!(ambiguous.stderr.contains("fix login"), "{ambiguous:?}");
    assert!(ambiguous.stderr.contains("fix upload"), "{ambiguous:?}");
    assert_eq!(sandbox.pictl(["jump", "nothing"]).code, 3);
    assert_eq!(sandbox.pictl(["jump"]).code, 2);
}
