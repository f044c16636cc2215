//! A day's work in the tmux popup, by keystrokes alone.

use super::tasks::agree;
use crate::support::*;
use crate::tasks::{Shop, commit_edit};

#[test]
fn three_tasks_go_from_prompt_to_landed_work_with_a_round_of_comments_on_one() {
    let shop = Shop::new();
    let prompts = [("Add the tax", 1, "tax"), ("Retry a failed upload", 10, "retry"), ("Draw a logo", 20, "logo")];
    for (prompt, line, word) in prompts {
        shop.model().on(prompt, [Reply::bash(&commit_edit(line, word)), Reply::text(&format!("I made the {word}."))]);
    }
    shop.model().on("name it VAT", [Reply::bash(&commit_edit(1, "VAT")), Reply::text("It is VAT now.")]);
    let tmux = shop.tmux();
    tmux.window_in("work", &shop.place("app"));
    let plugin = shop.write("plugin.conf", shop.pictl(["tmux"]).success().stdout);
    tmux.run(["source-file", plugin.to_str().unwrap()]);
    let client = tmux.attach("work");
    let screen = &client.terminal;
    screen.press(&["C-b", "a"]);
    screen.wait_screen("No agent is running");

    for (prompt, _, word) in prompts {
        screen.run(&format!("+{prompt}"));
        screen.wait_screen(&format!("I made the {word}."));
    }

    screen.type_text("add-tax");
    screen.wait_frame(&["> Add the tax"], &["app draw-logo"]);
    screen.press(&["C-d"]);
    screen.wait_frame(&["src/old"], &["History"]);
    screen.run("/tax");
    screen.type_text("cPlease\nname it VAT");
    screen.press(&["Enter"]);
    screen.wait_screen("1 comment");
    screen.press(&["s", "Enter"]);
    screen.wait_frame(&["History", "It is VAT now."], &[]);
    let comment = shop.model().wait_request("the comment", |request| request.texts("user").concat().contains("VAT"));
    let comment = comment.texts("user").pop().unwrap();
    assert!(["src/old:1", "tax", "Please\nname it VAT"].iter().all(|part| comment.contains(part)), "{comment}");

    screen.press(&["C-d"]);
    screen.wait_frame(&["src/old", "VAT"], &["History"]);
    agree(screen, "L", "land add-tax");
    screen.wait_frame(&["History", "Landed add-tax on main"], &[]);
    screen.press(&["Enter", "C-u", "*"]);
    agree(screen, "C-f", "land 2");
    screen.wait_screen("2 of 2 done");
    screen.press(&["Enter"]);
    screen.wait_screen("No agent is running");

    assert_eq!(shop.log("main"), ["tax", "VAT", "retry", "logo"]);
    assert!(shop.tasks().is_empty() && !shop.place("add-tax").exists());
}
