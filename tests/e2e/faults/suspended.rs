//! A command that a suspended daemon never answered does not act when that goes on, unless it said that it might.

use crate::support::*;

/// The test plays an agent, to see every request that reaches it.
fn linked_agent(sandbox: &Sandbox) -> (Fake, Socket) {
    let fields = json!({"pid": std::process::id(), "extension_version": VERSION, "name": "linked"});
    let fake = sandbox.fake().with(fields).start();
    let mut link = sandbox.connect();
    link.call("link.register", json!({"id": fake.id}));
    (fake, link)
}

/// What a daemon had been sent before would have reached the agent ahead of this request.
#[track_caller]
fn assert_nothing_was_asked(sandbox: &Sandbox, target: &str, link: &mut Socket) {
    sandbox.connect().request("instances.take_back", json!({"target": target}));
    let mut asked = std::iter::from_fn(|| link.receive()).map(|mut request| request["method"].take());
    assert_eq!(asked.find(|method| method != "link.read" && method != "link.base").unwrap(), "link.take_back");
}

fn start_all<const N: usize>(sandbox: &Sandbox, commands: [&[&str]; N]) -> [Process; N] {
    commands.map(|command| {
        let mut process = sandbox.start_pictl(command);
        process.close_input();
        process
    })
}

#[track_caller]
fn assert_gives_up(process: &mut Process, words: &str) {
    let output = process.finish();
    assert!(output.code == 124 && output.stderr.contains(words), "wanted {words:?}: {output:#?}");
}

#[test]
fn every_command_reports_a_suspended_daemon_and_none_acts_later() {
    let sandbox = Sandbox::bare();
    let (fake, mut link) = linked_agent(&sandbox);
    let id = fake.id.as_str();
    sandbox.pictl(["profile", "create", "work"]).success();
    let dashboard = sandbox.terminal();
    dashboard.run("pictl");
    dashboard.wait_screen("linked");
    let paused = sandbox.pause_daemon();

    let mut changes = start_all(
        &sandbox,
        [
            &["close", "--force", id],
            &["interrupt", id],
            &["rename", id, "late"],
            &["send", id, "late"],
            &["mute", id],
            &["tell", "work", "late"],
            &["profile", "create", "late"],
        ],
    );
    let mut reads = start_all(&sandbox, [&["ls"], &["read", id], &["diff", id], &["wait", id], &["answer", id]]);
    let script = format!(
        r#"require("pictl.ask").request("actions.run", {{ action = "rename", id = "{id}", answers = {{ name = "late" }} }})
        await("the failure", function() return notices[1] end)
        io.stdout:write(notices[1])"#
    );
    let mut neovim = sandbox.spawn(&mut sandbox.neovim(&script));
    for change in &mut changes {
        assert_gives_up(change, "nothing was done: the daemon is not answering; it may be suspended");
    }
    for read in &mut reads {
        assert_gives_up(read, "the daemon is not answering");
    }
    assert!(neovim.finish().stdout.contains("nothing was done: the pictl daemon is not answering"));
    dashboard.wait_screen("not answering");
    drop(paused);

    assert_nothing_was_asked(&sandbox, id, &mut link);
    assert_eq!(sandbox.rows()[0]["muted"], false);
    let profiles = sandbox.connect().call("profiles.list", json!({}));
    assert!(matches!(&profiles.as_array().unwrap()[..], [only] if only["pending"] == 0), "{profiles}");
    dashboard
        .wait_screen_that("the list again", |screen| screen.contains("linked") && !screen.contains("not answering"));
}

#[test]
fn a_change_that_is_under_way_says_that_it_may_still_act_and_a_wait_goes_on() {
    let sandbox = Sandbox::bare();
    let (fake, mut link) = linked_agent(&sandbox);
    let id = fake.id.as_str();

    let [mut cancelled] = start_all(&sandbox, [&["interrupt", id]]);
    link.receive();
    signal(cancelled.pid(), Signal::TERM);
    let output = cancelled.finish();
    assert_eq!((output.code, &*output.stderr), (143, "pictl: cancelled, but it may have taken effect, or may still\n"));

    let receipt = |delivery| json!({"id": id, "message": "m", "delivery": delivery, "behind": null, "answer": null});
    let mut waiting = sandbox.start_send([id, "work", "--wait"]);
    let sent = link.receive().unwrap();
    link.send(&json!({"jsonrpc": "2.0", "id": sent["id"], "result": receipt("delivered")}));
    let followed = link.receive().unwrap();
    let [mut cut_off] = start_all(&sandbox, [&["rename", id, "late"]]);
    link.receive();
    let paused = sandbox.pause_daemon();

    assert_gives_up(&mut cut_off, "it may have taken effect, or may still: the daemon is not answering");
    wait_until("a note", || waiting.stderr(), |notes| notes.contains("still waiting, but the daemon is not answering"));
    drop(paused);
    link.send(&json!({"jsonrpc": "2.0", "id": followed["id"], "result": receipt("answered")}));
    waiting.finish().success();
}

#[test]
fn a_suspended_daemon_on_another_machine_is_given_no_change() {
    let (near, far) = (Sandbox::bare(), Sandbox::bare());
    let _sshd = Sshd::start(&near, "box", &far);
    let (fake, mut link) = linked_agent(&far);
    let id = &format!("box:{}", fake.id);
    near.wait_row("the remote row", |row| row["id"] == *id);
    near.pictl(["mark", "unread", id]).success();
    assert_eq!(near.rows()[0]["unread"], true, "the list agrees at once");
    let paused = far.pause_daemon();

    let [mut read, mut send, mut changes @ ..] = start_all(
        &near,
        [
            &["read", id],
            &["send", id, "late"],
            &["close", "-f", id],
            &["interrupt", id],
            &["rename", id, "x"],
            &["mute", id],
        ],
    );
    assert_gives_up(&mut read, "box is not answering");
    assert_gives_up(&mut send, "The message was not sent.");
    for change in &mut changes {
        assert_gives_up(change, "nothing was done: box is not answering");
    }
    drop(paused);

    assert_nothing_was_asked(&near, id, &mut link);
    assert_eq!(far.rows()[0]["muted"], false);
}

#[test]
fn a_prompt_is_not_lost_when_the_dashboard_is_left_before_it_is_confirmed() {
    let sandbox = Sandbox::bare();
    let (_fake, mut link) = linked_agent(&sandbox);
    let dashboard = sandbox.terminal();
    dashboard.run("pictl; echo exit $?");
    dashboard.wait_screen("linked");

    dashboard.press(&["C-r", "g", "o", "Enter", "C-c"]);

    let sent = std::iter::from_fn(|| link.receive()).find(|request| request["method"] == "link.send").unwrap();
    link.send(&json!({"jsonrpc": "2.0", "id": sent["id"], "error": {"code": 1, "message": "out of order"}}));
    dashboard.wait_screen("pictl: out of order\nYou had typed: go\nexit 1");
}
