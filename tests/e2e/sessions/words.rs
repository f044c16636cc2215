//! `pictl sessions WORD…`, pages of `sessions.list`, and a current folder that has been deleted.

use crate::support::*;

fn first_messages(sessions: &Value) -> Vec<&str> {
    sessions.as_array().unwrap().iter().map(|session| session["first_message"].as_str().unwrap()).collect()
}

#[test]
fn all_the_words_are_found_in_any_order_and_message_and_quotes_make_a_phrase() {
    let sandbox = Sandbox::bare();
    let label = json!({"type": "custom", "customType": "pictl.label", "data": "airship"});
    sandbox.session("app").user("zeppelin upload").entry(label).hours_old(1).save();
    sandbox.session("shop").user("upload it").message("assistant", json!("The Zeppelin")).hours_old(2).save();
    sandbox.session("shop").user("upload").named("old").named("zeppelin").hours_old(3).save();
    sandbox.session("app").user("only upload").message("toolResult", json!("zeppelin")).save();
    let search = |args: &[&str]| sandbox.pictl([&["sessions", "--json"], args].concat()).json();

    for words in [["upload", "zeppelin"], ["ZEPP", "upload"]] {
        assert_eq!(first_messages(&search(&words)), ["zeppelin upload", "upload it", "upload"]);
    }
    assert_eq!(first_messages(&search(&["zeppelin upload"])), ["zeppelin upload"]);
    assert_eq!(first_messages(&search(&["it \"the zeppelin\""])), ["upload it"]);
    assert_eq!(first_messages(&search(&["airship", "upload"])), ["zeppelin upload"]);
    assert_eq!(search(&["upload", "zeppelin", "the"])[0]["snippet"], "The Zeppelin");
    for missing in [&["upload zeppelin"][..], &["upload", "old"], &["--search", "airship"]] {
        assert_eq!(search(missing), json!([]), "{missing:?}");
    }
    assert!(sandbox.pictl(["sessions", &"x ".repeat(501)]).stderr.contains("1,000 bytes"));
}

#[test]
fn a_phrase_that_is_not_found_points_to_a_command_that_finds_its_words() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("it's the zeppelin's -v upload").save();

    let output = sandbox.pictl(["sessions", "--search", "-v zeppelin's"]).success();

    assert_eq!(output.stdout, "No saved session matches.\n");
    let (_, command) = output.stderr.split_once("run: ").unwrap();
    assert!(sandbox.run(sandbox.command("sh").args(["-c", command])).success().stdout.contains("-v upload"));
}

#[test]
fn the_picker_in_pi_takes_words_and_phrases() {
    let sandbox = Sandbox::new();
    let wanted = sandbox.session("app").user("the zeppelin cache").user("upload it").hours_old(1).save();
    sandbox.session("app").user("cache the zeppelin upload").save();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.submit("/rs upload \"zeppelin cache\"");
    pi.pane.wait_frame(&["the zeppelin cache"], &["cache the"]);
    pi.pane.press(&["Enter"]);

    super::wait_on(&pi, &wanted);
}

#[test]
fn a_cursor_gives_each_session_once_while_others_come_and_go() {
    let sandbox = Sandbox::bare();
    let files = [1, 2, 3, 4, 5].map(|n| sandbox.session("app").user(&format!("old {n}")).hours_old(n).save());
    // Files of one and the same time are told apart by their paths.
    let time = files[1].metadata().unwrap().modified().unwrap();
    std::fs::File::open(&files[2]).unwrap().set_modified(time).unwrap();
    sandbox.rows();
    let mut socket = sandbox.connect();
    let cwd = format!("{}/", sandbox.folder("app").display());

    for words in [Value::Null, json!("old")] {
        let mut page = |cursor: &Value| {
            socket.call("sessions.list", json!({"cwd": cwd, "words": words, "limit": 2, "cursor": cursor}))
        };
        let first = page(&Value::Null);
        let added = sandbox.session("app").user("old, but added").save();
        let second = page(&first["cursor"]);
        std::fs::remove_file(added).unwrap();
        let third = page(&second["cursor"]);

        let listed = [&first, &second, &third].map(|page| first_messages(&page["sessions"])).concat();
        assert_eq!(listed, ["old 1", "old 3", "old 2", "old 4", "old 5"]);
        assert_eq!((&third["more"], &third["cursor"]), (&json!(false), &Value::Null));
    }
    let refusal = socket.try_call("sessions.list", json!({"cwd": cwd, "cursor": "2"})).unwrap_err();
    assert_eq!(refusal["data"]["kind"], "invalid_params");
}

#[test]
fn in_a_deleted_folder_only_what_is_about_that_folder_fails() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/pi", "echo \"started in $PWD\"");
    sandbox.session("app").user("about pears").named("pears").save();
    sandbox.session("deleted").user("about apples").named("apples").save();
    let in_deleted_folder = |arguments: &str| {
        let script = format!("rmdir \"$PWD\" && exec pictl {arguments}");
        sandbox.run(sandbox.command("sh").args(["-c", &script]).current_dir(sandbox.folder("deleted")))
    };
    let started_in = |folder| format!("started in {}\n", sandbox.path(folder).display());

    for arguments in ["sessions --all", "sessions --search pears", "sessions pears"] {
        assert!(in_deleted_folder(arguments).success().stdout.contains("pears"), "{arguments}");
    }
    assert_eq!(in_deleted_folder("resume pears").success().stdout, started_in("home/app"));
    assert_eq!(in_deleted_folder("resume apples").success().stdout, started_in("home"));
    for arguments in ["sessions", "resume 1", "clean --yes"] {
        let output = in_deleted_folder(arguments);
        assert!(output.code == 1 && output.stderr.contains("the current folder is gone"), "{output:?}");
    }
}
