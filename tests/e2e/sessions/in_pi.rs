//! `/r1`, `/r2`, `/rn`, `/rp`, `/rs` and the guard on `/resume`.

use std::fs;

use super::{holding, wait_on};
use crate::support::*;

#[test]
fn ranks_go_by_activity_and_steps_by_creation_and_all_skip_what_is_held() {
    let sandbox = Sandbox::new();
    let [oldest, held, middle, newest] = [("oldest", 1), ("held", 0), ("middle", 3), ("newest", 2)]
        .map(|(text, hours)| sandbox.session("app").user(text).hours_old(hours).save());
    let _holder = holding(&sandbox, &held).start();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.pane.type_text("/r");
    pi.pane.wait_screen("Resume the latest other session");
    pi.pane.press(&["C-u"]);

    for (command, session, notice) in [
        ("/r2", &newest, "Resumed (3/4): newest"),
        ("/rp", &newest, "no newer session is free"),
        ("/rn", &middle, "Resumed (2/4): middle"),
        ("/rn", &oldest, "Resumed (4/4): oldest"),
        ("/rn", &oldest, "no older session is free"),
        ("/rp", &middle, "Resumed (2/4): middle"),
        ("/r1", &oldest, "): oldest"),
    ] {
        pi.submit(command);
        pi.pane.wait_screen(notice);
        wait_on(&pi, session);
    }
}

#[test]
fn the_picker_pages_widens_searches_and_keeps_its_settings() {
    let sandbox = Sandbox::new();
    let config = sandbox.write(sandbox.pictl_home().join("config.toml"), "# mine\n[notify]\ntmux = false\n");
    let days = [("alpha", 8), ("beta", 9), ("gamma", 10), ("delta", 40)];
    let files = days.map(|(text, days)| {
        sandbox.session("app").user(text).user(&format!("more of {text}")).hours_old(days * 24).save()
    });
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    for (command, answer) in [
        ("page 99", "The most is 50, so /rs shows 50 sessions a page"),
        ("days -3", "The least is 0, so /rs shows 50 sessions a page, of any age"),
        ("days 7", "\n /rs shows 50 sessions a page, of the last 7 days"),
        ("page 2", "2 sessions"),
    ] {
        pi.submit(&format!("/rs set {command}"));
        pi.pane.wait_screen(answer);
    }
    assert_eq!(
        fs::read_to_string(config).unwrap(),
        "# mine\n[notify]\ntmux = false\n\n[sessions]\npage = 2\ndays = 7\n"
    );

    pi.submit("/rs");
    pi.pane.wait_frame(&["Load more", "last 14 days", "8d"], &["gamma"]);
    pi.pane.press(&["Down", "Down", "Enter"]);
    pi.pane.wait_frame(&["gamma", "Show all"], &["delta"]);
    pi.pane.press(&["Down", "Enter"]);
    pi.pane.wait_screen("delta");
    pi.pane.type_text("OF BETA\r");
    pi.pane.wait_screen("Resumed: beta");
    wait_on(&pi, &files[1]);
}

#[test]
fn choosing_a_held_session_offers_to_jump_there_in_either_picker() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let held = sandbox.session("app").user("somebody's").save();
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let own = pi.record()["session_file"].take();
    let pane = tmux.window("work");
    let _holder = holding(&sandbox, &held).in_pane(&pane).start();
    let client = tmux.attach("work");

    pi.submit("/resume");
    pi.pane.wait_screen("somebody's");
    pi.pane.press(&["Enter"]);
    pi.pane.wait_screen("Jump to it?");
    pi.pane.press(&["Escape"]);
    pi.wait_state("waiting/editor");

    pi.submit("/rs");
    pi.pane.wait_screen_that("the mark", |screen| {
        screen.lines().any(|line| line.contains('⦿') && line.contains("somebody's"))
    });
    pi.pane.press(&["Enter"]);
    pi.pane.wait_screen("Jump to it?");
    pi.pane.press(&["Enter"]);
    client.wait_viewing(&pane);
    assert_eq!(pi.record()["session_file"], own);
}
