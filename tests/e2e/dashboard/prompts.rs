//! Prompts and starts in the terminal: the user's editor, drafts, the form, and marked rows.

use super::tasks::agree;
use crate::support::*;
use crate::tasks::Shop;

fn open(shop: &Shop, variables: &str) -> Pane {
    let screen = shop.tmux().window_in("work", &shop.place("app"));
    screen.run(&format!("{variables} pictl"));
    screen.wait_screen("type to filter");
    screen
}

fn leave(screen: &Pane) {
    screen.press(&["C-c"]);
    wait_until("the shell", || screen.format("#{alternate_on}"), |on| on == "0");
}

#[test]
fn the_users_editor_gets_every_key_and_a_draft_outlasts_the_dashboard() {
    let shop = Shop::new();
    let editor = shop
        .script("my editor", "trap 'exit 3' INT; echo \"$1: $(cat \"$2\")\"; read -r more; echo \"\n$more\" >> \"$2\"");
    let screen = open(&shop, &format!("VISUAL=\"'{}' editing\"", editor.display()));

    screen.type_text("+first");
    screen.press(&["C-g"]);
    screen.wait_screen("editing: first");
    screen.press(&["C-c"]);
    screen.wait_frame(&["check $EDITOR", "› first"], &[]);
    screen.type_text(" line");
    screen.press(&["C-x", "C-e"]);
    screen.wait_screen("editing: first line");
    screen.run("second line");
    screen.wait_frame(&["› first line", "  second line", "first-line"], &[]);
    leave(&screen);

    screen.run("clear; pictl");
    screen.wait_screen("type to filter");
    screen.type_text("+");
    screen.wait_frame(&["› first line", "  second line"], &[]);
    let stored = shop.sh("app", "grep -rls 'second line' ~/.pi/pictl || true");
    assert_eq!(stored, "", "a prompt is written to no file");
}

#[test]
fn a_start_that_fails_after_the_dashboard_was_left_is_notified_and_the_next_one_has_its_cause_and_prompt() {
    let shop = Shop::new();
    let (gate, told) = (shop.path("go"), shop.path("told"));
    shop.configure(&format!(
        "setup = 'until [ -e {} ]; do sleep 0.1; done; false'\n[notify]\ncommand = ['sh', '-c', 'cat > {}']",
        gate.display(),
        told.display()
    ));
    let screen = open(&shop, "");
    screen.run("+a long and careful task");
    wait_until("its worktree", || shop.place("long-careful-task").exists(), |exists| *exists);
    leave(&screen);

    shop.write(gate, "");

    let read = || std::fs::read_to_string(&told).unwrap_or_default();
    let notification = wait_until("the notification", read, |text| text.contains("failed after you had left"));
    assert!(!notification.contains("careful"), "{notification}");
    assert!(shop.pictl(["ls"]).stderr.contains("failed after you had left"));
    screen.run("cd /; clear; pictl");
    screen.wait_frame(&["the start failed", "set-up"], &[]);
    screen.press(&["Enter", "+"]);
    screen.wait_frame(&["› a long and careful task", "repository   ~/app"], &[]);
    assert_eq!(shop.pictl(["ls"]).stderr, "");
}

#[test]
fn a_prompt_is_tried_again_with_another_model_and_both_are_prompted_continued_and_closed_together() {
    let shop = Shop::new();
    shop.sh("app", "git branch release; git commit -q --allow-empty -m later; git branch name-cat");
    let settings = shop.agent_dir().join("settings.json");
    shop.model();
    let mut chosen: Value = std::fs::read_to_string(&settings).unwrap().parse().unwrap();
    chosen["enabledModels"] = json!(["mock/m1", "mock/m2"]);
    shop.write(settings, chosen.to_string());
    let screen = shop.tmux().window_in("work", &shop.folder("elsewhere"));
    shop.configure("");
    screen.run("pictl");
    screen.wait_screen("type to filter");

    screen.type_text("+Name the cat");
    screen.wait_screen("none, outside a repository");
    screen.type_text("\tapp\t\trel");
    screen.wait_frame(&["name-cat-2", "release"], &[]);
    screen.press(&["Down", "Enter"]);
    screen.wait_screen("echo: Name the cat");

    screen.press(&["?", "a"]);
    screen.wait_screen("agent      › pi");
    screen.press(&["Tab"]);
    screen.wait_screen("mock/m2");
    screen.press(&["Up", "Enter"]);
    let second = shop.wait_row("the second try", |row| row["branch"] == "name-cat-3" && row["status"] == "finished");
    assert_eq!((&second["model"], &second["detail"]), (&json!("mock/m2"), &json!("echo: Name the cat")));
    assert_eq!(["name-cat-2", "name-cat-3"].map(|name| shop.task(name)["base"].take()), ["release", "release"]);

    let both_say = |text: &str| wait_until(text, || shop.rows(), |rows| rows.iter().all(|row| row["detail"] == text));
    screen.wait_screen("Live 2");
    screen.type_text("*\x12shorter\r");
    both_say("echo: shorter");
    screen.wait_screen("2 of 2 done");
    screen.press(&["Enter", "*", "?", "c"]);
    both_say("echo: Continue from where you stopped.");
    screen.wait_screen("2 of 2 done");
    screen.press(&["Enter", "*"]);
    agree(&screen, "C-q", "close 2");
    shop.wait_rows(0);

    screen.wait_screen("2 of 2 done");
    screen.press(&["Enter", "Tab", "Tab"]);
    // The outcomes have that name too, and the tab takes no reply until it has a row.
    screen.wait_frame(&["name-cat-3", "tab history"], &["2 of 2 done"]);
    screen.type_text("\x12one more\r");
    shop.wait_row("the resumed task", |row| row["detail"] == "echo: one more");
}
