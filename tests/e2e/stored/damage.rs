//! A damaged item is named with its fix, hides nothing else, is never overwritten, and its warning goes when it does.

use super::*;

const CUT: &str = r#"{"v":1,"#;

#[test]
fn each_damaged_item_is_named_hides_nothing_and_is_forgotten_once_moved_away() {
    let sandbox = filled_home();
    let names = [
        MARKS,
        "restore/cut.json",
        "profiles/cut/profile.json",
        "profiles/work/handoffs/a.json",
        "profiles/work/handoffs/b.json",
    ];
    let damaged = names.map(|name| sandbox.write(stored(&sandbox, name), CUT));
    let pipe = stored(&sandbox, "restore/pipe.json");
    sandbox.run(sandbox.command("mkfifo").arg(&pipe)).success();
    let _fake = sandbox.fake().with(json!({"name": "one"})).start();

    let lists = [
        (&["profile", "ls"][..], "work", &["cut/profile.json is damaged"][..]),
        (&["handoffs", "work"], "3f2a9c11", &["a.json is damaged", "b.json is damaged"]),
        (&["restore", "--list"], "01234567", &["cut.json is damaged", "pipe.json: not a regular file"]),
    ];
    for (command, sound, warnings) in lists {
        let listed = sandbox.pictl(command).success();
        assert!(listed.stdout.contains(sound), "{listed:?}");
        assert!(warnings.iter().all(|warning| listed.stderr.contains(warning)), "{listed:?}");
    }
    for command in [&["profile", "create", "cut"][..], &["tell", "cut", "hello"], &["mute", "one"]] {
        let refused = sandbox.pictl(command);
        assert!(refused.stderr.contains("repair it or move it away"), "{refused:?}");
    }
    assert_eq!(wait_problems(&sandbox, 6).matches("repair it or move it away").count(), 6);

    for path in &damaged {
        assert_eq!(fs::read_to_string(path).unwrap(), CUT);
        fs::remove_file(path).unwrap();
    }
    fs::remove_file(pipe).unwrap();
    wait_problems(&sandbox, 0);
}

#[test]
fn what_is_repaired_in_an_editor_is_used_and_kept() {
    let sandbox = filled_home();
    let fake = sandbox.fake().with(json!({"id": "one"})).start();
    let marks = json!({"v": 1, "instances": {"one": {"pid": fake.pid, "muted": true}}});
    sandbox.write(stored(&sandbox, MARKS), marks.to_string());
    let paths = [MARKS, PROFILE, HANDOFF, ENTRY].map(|name| stored(&sandbox, name));
    let sound = paths.each_ref().map(|path| read_json(path));
    for path in &paths {
        fs::write(path, CUT).unwrap();
    }
    wait_problems(&sandbox, 3);
    assert_eq!(sandbox.pictl(["profile", "ls"]).success().stdout, "No profile can be read.\n");

    for (path, content) in paths.iter().zip(&sound) {
        fs::write(path, format!("\u{feff}{content:#}\n").replace('\n', "\r\n")).unwrap();
    }

    wait_problems(&sandbox, 0);
    sandbox.wait_row("its mark", |row| row["muted"] == true);
    assert_eq!(sandbox.pictl(["handoffs", "--show", "3f2a9c11", "--json"]).json()[0]["text"], sound[2]["text"]);
    assert_eq!(sandbox.restore_entries().len(), 1);
    sandbox.kill_daemon();
    assert_eq!(sandbox.rows()[0]["muted"], true);
}

#[test]
fn a_folder_that_cannot_be_read_is_an_error_and_not_an_empty_list() {
    let sandbox = Sandbox::bare();
    for (folder, command) in [("profiles", ["profile", "ls"]), ("restore", ["restore", "--list"])] {
        sandbox.write(stored(&sandbox, folder), "not a folder");
        let failed = sandbox.pictl(command);
        assert!(failed.stdout.is_empty() && failed.stderr.contains("cannot read"), "{failed:?}");
    }
    wait_problems(&sandbox, 2);

    for folder in ["profiles", "restore"] {
        fs::remove_file(stored(&sandbox, folder)).unwrap();
    }
    wait_problems(&sandbox, 0);
}

#[test]
fn the_next_daemon_removes_what_a_killed_writer_left_half_written() {
    let sandbox = filled_home();
    let ours = ["../.tmpAbC123", ".tmpAbC123", "profiles/work/.tmpAbC123", "profiles/work/transcripts/.tmpAbC123"];
    let ours = ours.map(|name| sandbox.write(stored(&sandbox, name), CUT));
    let [abandoned, being_written] =
        ["restore/old.json.tmp", "restore/new.json.tmp"].map(|name| sandbox.write(stored(&sandbox, name), CUT));
    backdate(&abandoned, seconds(7200));

    assert_eq!(sandbox.restore_entries().len(), 1);

    assert!(ours.iter().all(|path| !path.exists()));
    assert_eq!((abandoned.exists(), being_written.exists()), (false, true));
}
