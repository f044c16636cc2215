use std::fs;
use std::os::unix::fs::MetadataExt;

use super::*;

const CODE: &str = "printf 'function upload() {\\n  retry(forever);\\n  log(password);\\n}\\n' > src/upload.js";

#[test]
fn comments_follow_the_agents_edits_and_go_as_one_prompt_before_the_task_lands() {
    let shop = Shop::new();
    shop.start("fix", CODE);
    let pane = review(&shop, "fix", "retry(forever)");
    pane.press(&["v", "j"]);
    comment(&pane, "Give up after three tries.");
    find(&pane, "password");
    pane.type_text("cNever log this.\x0aNot even in tests.\r");
    pane.wait_screen("│ Not even in tests.");
    find(&pane, "retry");

    let edits = "(echo '// Uploads.'; grep -v password src/upload.js) > new; mv new src/upload.js";
    shop.model().on("tidy", [Reply::bash(edits), Reply::text("Tidied.")]);
    shop.pictl(["send", "fix", "--wait", "tidy"]).success();
    pane.wait_frame(&["// Uploads.", "comment · line 2-3", "as it was"], &[]);
    await_cursor(&pane, "3 +   retry(forever);");
    // This edit leaves the counts as they were.
    shop.model().on(
        "reword",
        [Reply::bash("sed s/Uploads/Sends/ src/upload.js > new; mv new src/upload.js"), Reply::text("Done.")],
    );
    shop.pictl(["send", "fix", "--wait", "reword"]).success();
    pane.wait_screen("// Sends.");

    pane.press(&["L"]);
    pane.wait_screen("You have 2 unsent comments.");
    pane.press(&["Escape"]);
    pane.wait_screen("? keys");
    let mend = "sed s/forever/3/ src/upload.js > new; mv new src/upload.js; git add .; git commit -qm upload";
    shop.model().on("I have reviewed", [Reply::bash(mend), Reply::text("Mended.")]);
    pane.type_text("sThen commit.\r");
    assert_eq!(told(&pane), "Sent 3 comments to fix: delivered.\n");
    shop.pictl(["wait", "fix"]).success();
    assert_eq!(
        shop.model().last_turn().prompt(),
        "I have reviewed your changes. Please address each comment.\n\nThen commit.\n\n\
        ## src/upload.js:2-3\n```diff\n+function upload() {\n+  retry(forever);\n```\nGive up after three tries.\n\n\
        ## src/upload.js:3 (as it was when I commented; it may have changed since)\n\
        ```diff\n+  log(password);\n```\nNever log this.\nNot even in tests."
    );
    assert_eq!(stored_comments(&shop), "");

    reopen(&pane, "", "fix", "retry(3)");
    pane.press(&["u"]);
    pane.wait_frame(&["since last review · 1 file · +1 -1", "3 -   retry(forever);", "3 +   retry(3);"], &[]);
    pane.type_text("msThanks.\r");
    told(&pane);
    shop.pictl(["wait", "fix"]).success();
    assert_eq!(shop.model().last_turn().prompt(), "Thanks.");
    reopen(&pane, "", "fix", "1 seen");
    pane.type_text("Ly\r");
    assert!(told(&pane).contains("Cleared fix away"));
    assert_eq!(shop.log("main"), ["upload"]);
    assert!(stored(&shop, ".json").is_empty());
}

#[test]
fn sending_an_old_comment_does_not_count_its_files_later_edits_as_reviewed() {
    let shop = Shop::new();
    shop.start("fix", &format!("seq 200 > src/a-long-file; {CODE}"));
    let pane = review(&shop, "fix", "a-long-file");
    find(&pane, "forever");
    comment(&pane, "Give up after three tries.");
    leave(&pane);
    shop.sh("fix", "echo 'never_shown();' >> src/upload.js");

    reopen(&pane, "", "fix", "1 comment");
    pane.wait_frame(&["a-long-file"], &["never_shown"]);
    pane.type_text("s\r");
    told(&pane);

    reopen(&pane, "", "fix", "a-long-file");
    pane.press(&["u"]);
    pane.wait_frame(&["since last review", "never_shown();"], &[]);
}

#[test]
fn a_queued_comment_is_kept_until_it_is_in_the_conversation() {
    let shop = Shop::new();
    shop.start("fix", CODE);
    let send_while_busy = |pane: &Pane, prompt: &str| {
        let gate = shop.model().hold(prompt);
        shop.pictl(["send", "fix", prompt]).success();
        gate.wait_reached();
        pane.type_text("s\r");
        assert_eq!(told(pane), "Sent 1 comment to fix: queued behind the present work.\n");
        reopen(pane, "", "fix", "· queued");
        gate
    };
    let pane = review(&shop, "fix", "retry(forever)");
    comment(&pane, "Name it better.");

    let _gate = send_while_busy(&pane, "think");
    pane.press(&["D"]);
    pane.wait_frame(&["y throws it away"], &["unsent"]);
    pane.press(&["Escape"]);
    pane.wait_screen("? keys");
    shop.pictl(["interrupt", "fix"]).success();
    pane.wait_frame(&["unsent again: the message was withdrawn", "Name it better."], &["· queued"]);

    send_while_busy(&pane, "ponder").release();
    pane.wait_frame(&["retry(forever)"], &["Name it better."]);
    shop.model().wait_request("the comment", |request| request.prompt().ends_with("Name it better."));
    assert_eq!(stored_comments(&shop), "");
}

#[test]
fn a_comment_survives_leaving_a_crash_another_review_and_a_task_with_no_agent() {
    let shop = Shop::new();
    shop.add("fix", CODE);
    let [one, other] = [(); 2].map(|()| review(&shop, "fix", "retry(forever)"));
    comment(&one, "From one.");
    comment(&other, "From the other.");
    other.type_text("cHalf a thought");
    other.wait_screen("Half a thought");
    other.press(&["C-c"]);
    assert_eq!(told(&other), "");

    let pid = other.launch(shop.command("pictl").args(["review", "fix"]));
    other.wait_screen("3 comments");
    other.type_text("cBefore the crash");
    wait_until("the text", || stored_comments(&shop), |stored| stored.contains("Before the crash"));
    signal(pid, Signal::KILL);
    assert_eq!(stored(&shop, "comments.json")[0].metadata().unwrap().mode() & 0o777, 0o600);

    one.press(&["s"]);
    one.wait_frame(&["No agent is on this task", "4 comments", "From one.", "From the other.", "Half a thought"], &[]);
    one.press(&[")", "d", "j", "k", "d"]);
    one.wait_frame(&["Press d again", "4 comments"], &[]);
    one.press(&["d"]);
    one.wait_frame(&["3 comments"], &["From one."]);
    one.type_text(")c Really.\r");
    one.wait_frame(&["From the other. Really.", "3 comments", "? keys"], &[]);

    one.press(&["D"]);
    one.wait_screen("You have 3 unsent comments.");
    assert_eq!(shop.tasks().len(), 1);
    one.type_text("y\r");
    assert!(told(&one).contains("fix") && shop.tasks().is_empty());
}

#[test]
fn comments_are_kept_if_sending_fails() {
    let shop = Shop::new();
    // It claims that it can be prompted, and has no link.
    let fake = shop
        .fake()
        .with(json!({"mode": "tui", "repo": "app", "changes": {"files": 0, "added": 0, "removed": 0}}))
        .start();
    fake.wait_state("waiting/editor");
    shop.sh("app", &format!("sleep 1; {CODE}"));
    let pane = review(&shop, &fake.id, "retry(forever)");
    comment(&pane, "Not lost.");
    pane.type_text("sNor this.\r");
    pane.wait_frame(&["The comments are kept, for sending failed", "Not lost.", "Nor this."], &[]);
    pane.press(&["L"]);
    pane.wait_screen("It is on no task");
    assert!(stored_comments(&shop).contains("Nor this."));
}

#[test]
fn what_version_1_stored_opens_and_what_cannot_be_read_is_left_alone() {
    let shop = Shop::new();
    shop.add("fix", &format!("{CODE}; echo seen > notes"));
    let pane = review(&shop, "fix", "retry(forever)");
    comment(&pane, "To learn the files' names.");
    leave(&pane);
    let [comments, reviewed] = ["comments.json", "reviewed.json"].map(|name| {
        let path = stored(&shop, name).remove(0);
        fs::copy(fixture("v1/review").join(name), &path).unwrap();
        path
    });
    let old = ["old.reviewed.json", "old.comments.json"].map(|name| shop.write(reviewed.with_file_name(name), "{}"));
    let two_months_ago = std::time::SystemTime::now() - std::time::Duration::from_hours(60 * 24);
    old.iter().for_each(|path| fs::File::open(path).unwrap().set_modified(two_months_ago).unwrap());

    reopen(&pane, "", "fix", "1 seen · 3 comments");
    pane.wait_frame(&["Add a test.", "comment · line 2 ", "Three tries.", "Split this file.", "unsent again"], &[]);
    pane.press(&["u"]);
    pane.wait_frame(&["since last review · 1 file · +1 "], &["notes"]);
    leave(&pane);
    assert_eq!(old.map(|path| path.exists()), [false, true]);

    for (content, cause) in [(r#"{"v": 2}"#, "upgrade pictl"), ("{", "is damaged")] {
        fs::write(&comments, content).unwrap();
        pane.run("clear; pictl review fix");
        pane.wait_screen_that(cause, |screen| screen.replace('\n', "").contains(cause));
        assert_eq!(fs::read_to_string(&comments).unwrap(), content);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs to know the size of a pipe")]
fn what_is_typed_once_the_screen_is_back_goes_to_the_shell_though_the_review_has_not_ended() {
    let shop = Shop::new();
    shop.start("fix", CODE);
    let pane = shop.tmux().window("desk");
    // A full pipe holds up its last words.
    let held = "(head -c 65536 /dev/zero >&2; pictl review fix) 2>&1 >/dev/tty";
    pane.run(&format!("{held} | (until [ -e ~/go ]; do sleep 0.05; done; cat >/dev/null)"));
    pane.wait_frame(&["retry(forever)", "? keys"], &["reading the rest"]);
    comment(&pane, "Why?");
    pane.type_text("sMend it.\r");
    wait_until("the old screen", || pane.format("#{alternate_on}"), |on| on == "0");

    pane.run("echo $((6 * 7))!");
    pane.wait_screen("echo $((6 * 7))!");
    shop.write("home/go", "");

    pane.wait_screen("42!");
}
