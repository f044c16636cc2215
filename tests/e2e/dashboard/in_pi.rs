//! `/dashboard`.

use unicode_width::UnicodeWidthStr;

use crate::support::*;

const TITLE: &str = "Live agents";

fn wait_selected(pane: &Pane, name: &str) -> String {
    pane.wait_screen_that(name, |screen| screen.lines().any(|line| line.contains("│›") && line.contains(name)))
}

fn wait_closed(pane: &Pane) -> String {
    pane.wait_screen_that("the dashboard to close", |screen| !screen.contains(TITLE))
}

#[test]
fn it_follows_the_list_filters_and_jumps_without_changing_this_pis_status() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let pi = sandbox.pi().args(["--name", "myself"]).in_pane(&tmux.window("work"));
    let pane = tmux.window("work");
    let _asks = sandbox.fake().in_pane(&pane).state("waiting/dialog").with(json!({"name": "asks"})).start();
    let mut busy = sandbox.fake().state("running/tool").with(json!({"name": "busy"})).start();
    let client = tmux.attach("work");

    pi.submit("/dashboard");
    // The last line that Pi draws of it.
    pi.pane.wait_screen("A dialog is open");
    let screen = wait_selected(&pi.pane, "asks");
    assert!(screen.contains("╭─"), "{screen}");
    assert!(screen.contains("answer in its pane"), "{screen}");
    assert!(screen.lines().any(|line| ["* ·", "myself", "idle"].iter().all(|part| line.contains(part))), "{screen}");
    assert_eq!(state(&pi.row()), "waiting/editor");

    pi.pane.press(&["Down"]);
    wait_selected(&pi.pane, "busy");
    busy.set_state("stopped/cancelled");
    assert!(wait_selected(&pi.pane, "interrupted").contains("2 of 3"), "the row keeps its place");
    pi.pane.press(&["Enter"]);
    pi.pane.wait_screen("no tmux pane");
    pi.pane.press(&["Down"]);
    pi.pane.wait_screen("Nothing has been said yet");

    pi.pane.type_text("ASKS\r");
    client.wait_viewing(&pane);
    wait_closed(&pi.pane);

    pi.submit("/dashboard");
    pi.pane.wait_screen(TITLE);
    pi.pane.press(&["Escape"]);
    wait_closed(&pi.pane);
}

#[test]
fn losing_the_daemon_clears_the_rows_and_a_failed_source_is_only_named() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("/dashboard");
    wait_selected(&pi.pane, "idle");

    sandbox.write(sandbox.live_dir().join("1-broken.json"), "{");
    pi.pane.wait_frame(&["registry: ", "idle"], &[]);
    sandbox.pictl(["daemon", "stop"]).success();
    pi.pane.wait_frame(&["No list: "], &["idle"]);
    sandbox.pictl(["daemon", "start"]).success();
    wait_selected(&pi.pane, "idle");
}

#[test]
fn it_fits_any_size_and_script() {
    let sandbox = Sandbox::new();
    let name = |n| json!({"name": format!("日本語 {n} \x1b[2J\n{}", "長い名前".repeat(20)), "project": "проект"});
    let _fakes: Vec<_> = (0..30).map(|n| sandbox.fake().state("error").with(name(n)).start()).collect();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("/dashboard");

    for (columns, lines) in [(200, 50), (61, 15), (24, 6), (90, 24)] {
        pi.pane.resize(columns, lines);
        pi.pane.wait_screen_that("a whole frame", |screen| {
            let framed: Vec<_> =
                screen.lines().filter_map(|line| Some(&line[..line.rfind(['╮', '│', '╯'])?])).collect();
            let is_straight = framed.iter().all(|line| line.width() == framed[0].width());
            let has_the_width = framed.first().is_some_and(|top| top.width() + 3 >= usize::from(columns).min(116));
            is_straight && has_the_width && ["╭", "╯", "│›"].iter().all(|part| screen.contains(part))
        });
    }
}

#[test]
fn a_dialog_closes_it_and_an_enter_in_flight_approves_nothing() {
    let sandbox = Sandbox::new();
    let turn = Gate::default();
    sandbox.model().on("work", [Reply::tool("confirm", json!({})).held(&turn)]);
    // Enter arrives with the dialog, and before any handler of its event has ended.
    let early_enter = r#"export default (pi) => { pi.on("ui_prompt_start", async () => {
        setImmediate(() => process.stdin.emit("data", "\r"));
        await new Promise((resolve) => setTimeout(resolve, 300));
    }); };"#;
    let pi = sandbox.pi().with_clock().args(["-e"]).args([sandbox.write("early-enter.ts", early_enter)]).with_probe();
    let pi = pi.in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");
    turn.wait_reached();
    pi.submit("/dashboard");
    pi.pane.wait_screen("thinking");

    turn.release();

    wait_closed(&pi.pane);
    pi.wait_state("waiting/dialog");
    // Keys are ignored until the keyboard has been still for a moment.
    pi.clock().advance(seconds(4));
    pi.pane.press(&["Escape"]);
    let result = sandbox.model().wait_request("the tool's result", |request| !request.texts("tool").is_empty());
    assert_eq!(result.texts("tool"), ["denied"]);
}

#[test]
fn a_huge_paste_is_refused_and_what_was_typed_stays() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().args(["--name", "myself"]).in_pane(&sandbox.tmux().window("work"));
    let huge = "lorem ipsum två\n".repeat(65_536);
    pi.submit("/dashboard");
    wait_selected(&pi.pane, "myself");

    pi.pane.type_text("mys");
    pi.pane.paste(&huge);
    pi.pane.wait_frame(&["up to 1,000 characters", "/ mys "], &[]);

    pi.pane.press(&["C-e"]);
    pi.pane.wait_screen("rename myself › myself");
    pi.pane.paste(&huge);
    pi.pane.wait_screen("up to 100,000 characters");
    pi.pane.type_text("2\r");
    pi.wait_record("its name", |record| record["name"] == "myself2");
}

#[test]
fn it_replies_interrupts_mutes_marks_and_finds_who_needs_you() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let own = sandbox.pi().args(["--name", "myself"]).in_pane(&tmux.window("work"));
    let other = sandbox.pi().args(["--name", "helper"]).in_pane(&tmux.window("work"));
    let _asks = sandbox.fake().state("waiting/dialog").with(json!({"name": "asks"})).start();
    let screen = &own.pane;
    own.submit("/dashboard helper");
    wait_selected(screen, "helper");

    let answer = sandbox.model().hold("more\nplease");
    screen.press(&["C-r"]);
    screen.wait_screen("to helper ›");
    screen.type_text("more");
    screen.press(&["Escape"]);
    screen.wait_screen("the draft is kept");
    screen.press(&["C-r", "C-j"]);
    screen.run("please");
    answer.wait_reached();
    screen.wait_frame(&["delivered", "thinking"], &[]);
    screen.press(&["C-x"]);
    screen.wait_screen("interrupt helper ›");
    screen.run("y");
    other.wait_state("stopped/cancelled");
    screen.press(&["C-t"]);
    sandbox.wait_row("the mark", |row| row["name"] == "helper" && row["unread"] == true);
    screen.press(&["C-s"]);
    screen.wait_screen("muted · ");

    screen.press(&["C-u"]);
    screen.wait_screen("1 of 3");
    screen.press(&["Down"]);
    screen.wait_screen("2 of 3");
    screen.press(&["C-o"]);
    wait_selected(screen, "asks");
    screen.press(&["?"]);
    screen.wait_frame(&["mute or unmute", "go to the next that needs you"], &[]);
}

#[test]
fn a_key_that_comes_with_the_filter_acts_on_the_row_that_the_filter_finds() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let _first = sandbox.fake().state("running/tool").with(json!({"name": "first"})).start();
    let _wanted = sandbox.fake().with(json!({"name": "wanted"})).start();
    pi.submit("/dashboard");
    wait_selected(&pi.pane, "first");

    let paused = sandbox.pause_daemon();
    pi.pane.type_text("wanted\x13");
    pi.pane.wait_screen("/ wanted");
    drop(paused);

    assert_eq!(sandbox.wait_row("the muted one", |row| row["muted"] == true)["name"], "wanted");
}

#[test]
fn a_prompt_that_fails_while_a_question_is_answered_takes_no_keys_and_is_not_lost() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let (own, asker) =
        (sandbox.pi().in_pane(&tmux.window("work")), sandbox.pi().with_probe().in_pane(&tmux.window("work")));
    asker.submit("/ask select");
    sandbox.wait_question(&asker.id(), "Which colour?");
    let fields = json!({"pid": std::process::id(), "extension_version": VERSION, "name": "slow"});
    let slow = sandbox.fake().with(fields).start();
    let mut link = sandbox.connect();
    link.call("link.register", json!({"id": slow.id}));
    let screen = &own.pane;
    own.submit("/dashboard slow");
    wait_selected(screen, "slow");
    screen.type_text("\x12go on\r");
    let sent = std::iter::from_fn(|| link.receive()).find(|request| request["method"] == "link.send").unwrap();
    screen.press(&["C-u"]);
    screen.wait_screen("3. blue");
    screen.press(&["C-r"]);
    screen.wait_screen("answer ›");

    link.send(&json!({"jsonrpc": "2.0", "id": sent["id"], "error": {"code": 1, "message": "out of order"}}));

    screen.wait_frame(&["out of order", "You had typed: go on", "answer ›"], &[]);
}

#[test]
fn a_prompt_to_marked_rows_that_fails_becomes_the_draft() {
    let sandbox = Sandbox::new();
    let own = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let fields = json!({"pid": std::process::id(), "extension_version": VERSION, "name": "broken"});
    let broken = sandbox.fake().state("running/tool").with(fields).start();
    let mut link = sandbox.connect();
    link.call("link.register", json!({"id": broken.id}));
    let screen = &own.pane;
    own.submit("/dashboard");
    wait_selected(screen, "broken");
    screen.type_text(" \x12");
    screen.wait_screen("For app broken.");
    screen.run("go on");
    let sent = std::iter::from_fn(|| link.receive()).find(|request| request["method"] == "link.send").unwrap();

    link.send(&json!({"jsonrpc": "2.0", "id": sent["id"], "error": {"code": 1, "message": "out of order"}}));

    screen.wait_frame(&["0 of 1 done", "out of order"], &[]);
    screen.press(&["Enter", "*", "C-r"]);
    screen.wait_frame(&["› go on"], &["0 of 1 done"]);
}
