//! Who owns a profile, and which conversation is its main one.

use super::*;

#[test]
fn connect_opens_the_main_conversation_when_free_and_a_window_when_not() {
    let sandbox = with_profile();
    let tmux = sandbox.tmux();
    let first = tmux.window("work");
    let second = tmux.window_in("work", &sandbox.folder("shop"));
    first.run("pictl connect work");
    first.wait_screen("work · owner");
    first.run("remember me");
    let main = sandbox.wait_row("the answer", |row| row["status"] == "finished");

    second.run("pictl connect work");
    second.wait_screen("· connected");
    let table = sandbox.pictl(["ls"]).success().stdout;
    assert!(table.contains("work/owner"), "{table}");
    assert!(table.contains("work/window"), "{table}");
    assert!(table.contains("shop"), "{table}");

    first.run("/quit");
    second.wait_screen("· no owner");
    let third = tmux.window_in("work", &sandbox.folder("elsewhere"));
    third.run("pictl connect work -- 'and again'");
    assert!(third.wait_screen("echo: and again").contains("echo: remember me"));
    sandbox.wait_row("the new owner", |row| {
        row["session_file"] == main["session_file"] && row["profile"]["role"] == "owner"
    });
    second.wait_screen("· connected");
}

#[test]
fn in_a_terminal_joining_is_asked_and_a_refused_profile_answers_nothing() {
    let sandbox = with_profile();
    let _owner = in_work(&sandbox).rpc();
    let pi = in_work(&sandbox).launch_in(&sandbox.tmux().window("work"));

    pi.pane.wait_screen("Join it as a window");
    pi.pane.press(&["Escape"]);
    pi.pane.wait_screen("Open a profile");
    pi.pane.press(&["Escape"]);
    pi.pane.wait_screen("Error: the profile work is open");
    pi.submit("my prompt");
    pi.pane.wait_frame(&["Not answered", "my prompt"], &[]);
    assert_eq!(sandbox.model().requests().len(), 0);

    pi.pane.press(&["C-u"]);
    pi.submit("/profile");
    pi.pane.wait_screen("work · open elsewhere");
    pi.pane.press(&["Enter"]);
    pi.pane.wait_screen("Join it as a window");
    pi.pane.press(&["Enter"]);
    pi.pane.wait_screen("· connected");
    pi.run("now answered");
}

#[test]
fn a_race_has_one_owner_and_only_its_death_frees_the_profile() {
    let sandbox = with_profile();
    let start = || sandbox.spawn(sandbox.command("pi").args(["--mode", "rpc", "--pictl-profile", "work"]));
    let mut candidates = vec![start(), start(), start()];
    let rows = wait_until(
        "three roles",
        || sandbox.rows(),
        |rows| rows.iter().filter(|row| row["profile"].is_object()).count() == 3,
    );
    let owners: Vec<_> = rows.iter().filter(|row| row["profile"]["role"] == "owner").collect();
    assert_eq!(owners.len(), 1);

    sandbox.kill_daemon();
    let refused = in_work(&sandbox).args(["--pictl-connect", "off"]).print("hello");
    assert_eq!(refused.code, 4, "{refused:?}");
    assert_eq!(refused.stdout, "", "{refused:?}");

    // Its pid goes to another process while the daemon is down.
    sandbox.pictl(["daemon", "stop"]).success();
    candidates.retain(|candidate| owners[0]["pid"] != candidate.pid());
    let mut stored = stored_state(&sandbox);
    let unrelated = sandbox.fake().without_record().start();
    stored["owner"]["pid"] = unrelated.pid.into();
    fs::write(state_file(&sandbox), stored.to_string()).unwrap();
    assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json()[0]["owner"], Value::Null);
}

#[test]
fn an_unknown_or_refused_profile_is_an_error_and_plain_pi_stays_plain() {
    let sandbox = with_profile();
    let headless = |args: &[&str]| sandbox.pi().args(args).print("hello");
    for (args, code, cause) in [
        (&["--pictl-profile", "wrok"][..], 3, "pictl profile create wrok"),
        (&["--pictl-profile", "work", "--pictl-connect", "join"], 1, "no Pi has the profile work open"),
        (&["--pictl-profile", "work", "--pictl-connect", "maybe"], 1, "auto, join or off"),
    ] {
        let output = headless(args);
        assert_eq!(output.code, code, "{output:?}");
        assert!(output.stdout.is_empty(), "{output:?}");
        assert!(output.stderr.contains(cause), "{output:?}");
    }
    assert_eq!(sandbox.model().requests().len(), 0);

    headless(&[]).success();
    let plain = sandbox.model().last_turn();
    assert_eq!(plain.tools(), ["read", "bash", "edit", "write"]);
    assert!(!plain.texts("system").concat().contains("<profile>"));
}

#[test]
fn a_headless_run_keeps_no_window_out_and_gives_way_to_the_main_conversation() {
    let sandbox = with_profile();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the release is on Friday");
    let main = session_of(&sandbox, owner.pid());
    drop(owner);
    let answer = sandbox.model().hold("slow");
    let mut headless = in_work(&sandbox).args(["-p", "slow"]).spawn();
    answer.wait_reached();

    let mut window = in_work(&sandbox).rpc();
    run(&mut window, "a side task");
    assert!(sandbox.model().last_turn().texts("user")[0].contains("Friday"));
    sandbox.model().on(CLOSING, [Reply::final_error()]);
    prompt(&mut window, "/complete");
    wait_role(&window, "its end", |role| role["completed"] == true);
    let said = json!(notices(&window)).to_string();
    assert!(said.contains("wrote no handoff") && said.contains("waits for the profile's next owner"), "{said}");
    let terminal = sandbox.terminal();
    terminal.run("pictl connect work");
    terminal.wait_screen("work · window");

    let resumed = sandbox.pi().args(["--session", &main]).rpc();
    assert_eq!(roles(&resumed), [json!({"role": "owner", "profile": "work"})]);
    sandbox.wait_row("one owner", |row| row["pid"] == headless.pid() && row["profile"]["role"] == "window");
    answer.release();
    headless.finish().success();
    assert_eq!(profile(&sandbox)["owner"], sandbox.wait_row("the owner", |row| row["pid"] == resumed.pid())["id"]);
}

#[test]
fn another_extensions_command_makes_no_other_session_the_main_one() {
    let sandbox = with_profile();
    let mut plain = sandbox.pi().rpc();
    run(&mut plain, "something unrelated");
    let unrelated = plain.call(json!({"type": "get_state"}))["data"]["sessionFile"].take();
    drop(plain);
    // It has a name of ours, as pi-fast-resume's has.
    let source = format!(
        r#"export default (pi) => {{
            pi.registerCommand("r2", {{ handler: (_text, ctx) => ctx.switchSession({unrelated}) }});
            pi.registerCommand("clear", {{ handler: (_text, ctx) => ctx.newSession() }});
        }};"#
    );
    let mut owner = in_work(&sandbox).args(["-e"]).args([sandbox.write("resume.ts", source)]).rpc();
    run(&mut owner, "main");
    let main = session_of(&sandbox, owner.pid());

    for (count, command) in [(1, "/r2"), (2, "/clear")] {
        prompt(&mut owner, command);
        run(&mut owner, "elsewhere");
        let now = profile(&sandbox);
        assert_eq!([&now["main"]["session_file"], &now["owner"]], [&json!(main), &Value::Null], "{command}");
        assert_eq!(json!(notices(&owner)).to_string().matches("/profile work goes back").count(), count);
        prompt(&mut owner, "/profile work");
        sandbox.wait_record("the way back", |record| record["session_file"] == main && record["profile"].is_object());
    }
}

#[test]
fn a_reopened_conversation_is_drawn_as_it_first_was_and_declining_to_join_offers_other_profiles() {
    let sandbox = with_profile();
    sandbox.pictl(["profile", "create", "home"]).success();
    sandbox.model().on("look it up", [Reply::tool("search_handoffs", json!({"text": "zebra"})), Reply::text("None.")]);
    let pane = sandbox.tmux().window("work");
    let owner = in_work(&sandbox).in_pane(&pane);
    owner.run("hello");
    sandbox.pictl(["tell", "work", "look it up"]).success();
    let conversation = || {
        let screen = pane.wait_screen("None.");
        screen[screen.find("echo: hello").unwrap()..screen.find("None.").unwrap()].to_owned()
    };
    let first = conversation();
    owner.quit();
    pane.run("clear");
    pane.wait_frame(&[], &["None."]);

    pane.run("pictl connect work");
    pane.wait_screen("work · owner");
    assert_eq!(conversation(), first);

    let other = in_work(&sandbox).launch_in(&sandbox.tmux().window("work"));
    other.pane.wait_screen("Join it as a window");
    other.pane.press(&["Escape"]);
    other.pane.wait_screen("home · free");
    other.pane.press(&["Enter"]);
    other.pane.wait_screen("home · owner");
}

#[test]
fn a_resumed_session_remembers_its_profile_and_new_makes_another_the_main_one() {
    let sandbox = with_profile();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the first main");
    owner.call(json!({"type": "new_session"}));
    run(&mut owner, "the second main");
    let second = session_of(&sandbox, owner.pid());
    assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json()[0]["main"]["session_file"], second);
    drop(owner);

    let resumed = sandbox.pi().args(["--session", &second]).rpc();
    assert_eq!(roles(&resumed), [json!({"role": "owner", "profile": "work"})]);
    drop(resumed);

    let folder = sandbox.pictl_home().join("state/profiles/work");
    let [agents, own, transcript] =
        ["sessions/agent.jsonl", "notes.md", "transcripts/a.jsonl"].map(|name| sandbox.write(folder.join(name), "x"));
    assert!(sandbox.pictl(["profile", "rm", "work", "--yes"]).success().stdout.contains("work/sessions"));
    assert_eq!([agents, own, transcript].map(|file| file.exists()), [true, true, false]);
    let listed = sandbox.pictl(["profile", "ls"]).success();
    assert!(listed.stdout.starts_with("There are no profiles") && listed.stderr.is_empty(), "{listed:?}");
    let mut without_profile = sandbox.pi().args(["--session", &second]).rpc();
    run(&mut without_profile, "still answered");
    assert_eq!(roles(&without_profile), [] as [Value; 0]);
}

#[test]
fn removing_asks_and_is_refused_while_anything_depends_on_the_profile() {
    let sandbox = with_profile();
    let remove = || sandbox.pictl(["profile", "rm", "work", "--yes"]);
    for name in ["work", "../up", ""] {
        assert_eq!(sandbox.pictl(["profile", "create", name]).code, 1, "{name}");
    }
    let owner = in_work(&sandbox).rpc();
    let window = in_work(&sandbox).rpc();
    assert!(remove().stderr.contains("owns it"));
    drop(owner);
    assert!(remove().stderr.contains("window"));
    drop(window);
    sandbox.pictl(["tell", "work", "unread"]).success();
    assert_eq!(remove().code, 4);
    let reader = in_work(&sandbox).rpc();
    wait_all_delivered(&sandbox);
    drop(reader);

    let pane = sandbox.tmux().window("work");
    for (answer, left) in [("n", 1), ("y", 0)] {
        pane.run("clear; pictl profile rm work; echo exit $?");
        pane.wait_screen_that("the question", |screen| screen.trim_end().ends_with("[y/N]"));
        pane.run(answer);
        pane.wait_screen("exit 0");
        assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json().as_array().unwrap().len(), left);
    }
}

#[test]
fn restore_keeps_roles_and_brings_the_owner_first() {
    let sandbox = with_profile();
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --norc'");
    let tmux = sandbox.tmux();
    let window_pane = tmux.window("work");
    let owner = in_work(&sandbox).in_pane(&tmux.window("work"));
    let main = owner.run("main")["session_file"].take();
    let window = in_work(&sandbox).args(["--pictl-connect", "join"]).in_pane(&window_pane);
    window.run("side");
    tmux.kill();
    wait_gone(owner.pid);
    wait_gone(window.pid);

    let restored = sandbox.pictl(["restore", "--json"]).json();

    assert_eq!(restored[0]["session_file"], main);
    sandbox.wait_row("the owner", |row| row["session_file"] == main && row["profile"]["role"] == "owner");
    sandbox.wait_row("the window", |row| row["session_file"] != main && row["profile"]["role"] == "window");
}
