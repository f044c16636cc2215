use super::*;

#[test]
fn a_seen_mark_lapses_and_one_key_shows_the_later_lines_without_those_of_a_rebase() {
    let shop = Shop::new();
    shop.add("fix", &format!("echo same > a; echo undone > b; git add .; {}", commit_edit(10, "reviewed")));
    let pane = review(&shop, "fix", "3 files");
    pane.press(&["u"]);
    pane.wait_screen("This is the first review");
    pane.press(&["m", "m", "m"]);
    pane.wait_frame(&["3 seen", "You have seen every file."], &["10 + reviewed"]);
    pane.press(&["u"]);
    pane.wait_screen("Nothing has changed since the last review.");
    leave(&pane);

    shop.sh("app", &format!("echo theirs > foreign; git add .; {}", commit_edit(8, "foreign")));
    shop.sh("fix", &format!("git rebase -q main; git rm -q b; echo fresh > c; {}", edit(19, "later")));
    for is_first_look in [true, false] {
        reopen(&pane, "", "fix", "3 files · +4 -2 · 1 seen");
        pane.wait_screen("10 + reviewed");
        pane.press(&["u"]);
        let shown = ["since last review", "19 - 19", "19 + later", "b  no longer differs from the base"];
        let screen = pane.wait_frame(&shown, &["reviewed", "foreign", "same"]);
        // The first look at `c` counts as its review. A second look at the others does not.
        assert_eq!(screen.contains("+ fresh"), is_first_look);
        leave(&pane);
    }
}
