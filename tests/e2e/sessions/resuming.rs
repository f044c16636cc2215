//! `pictl resume NAME`, and a session whose folder has gone.

use crate::support::*;

#[test]
fn a_whole_name_resumes_and_a_shared_or_partial_one_lists_candidates() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/pi", "printf %s \"$2\"");
    let session =
        |project, name, id: &str| sandbox.session(project).user("hi").named(name).with("id", json!(id)).save();
    let upload = session("shop", "Fix upload", "id-1");
    session("app", "fix upload again", "id-2");
    let with_slash = session("app", "fix/cart", "id-3");
    session("app", "twin", "id-4");
    session("shop", "twin", "id-5");
    session("app", "id-3", "id-6");
    session("shop", "other", "db-7");
    let db = session("app", "db", "id-8");
    let resume = |words: &[&str]| sandbox.pictl([&["resume"], words].concat());

    for (words, file) in [
        (&["fix upload"][..], &upload),
        (&["FIX", "upload", "--", "-nt"], &upload),
        (&["fix/cart"], &with_slash),
        (&["id-3"], &with_slash),
        (&["db"], &db),
    ] {
        assert_eq!(resume(words).success().stdout, file.to_str().unwrap(), "{words:?}");
    }
    for (word, candidates) in [("twin", ["id-4  twin  ~/app", "id-5  twin  ~/shop"]), ("upload", ["id-1", "id-2"])] {
        let output = resume(&[word]);
        assert_eq!((output.code, output.stdout.as_str()), (3, ""));
        assert!(candidates.iter().all(|candidate| output.stderr.contains(candidate)), "{output:?}");
    }
    assert_eq!(resume(&[""]).code, 3);

    let by_id = |id| {
        let request = json!({"cwd": "/", "agent_dir": sandbox.agent_dir(), "agent": "pi", "session": id});
        sandbox.connect().try_call("sessions.find", request).ok().map(|found| found["path"].clone())
    };
    assert_eq!(["id-8", "db", ""].map(by_id), [Some(json!(db)), None, None]);
}

#[test]
fn a_session_whose_folder_has_gone_goes_on_in_the_current_one() {
    let sandbox = Sandbox::new();
    sandbox.model();
    let file = sandbox.session("removed").user("the zeppelin cache").named("zeppelin").save();
    std::fs::remove_dir(sandbox.folder("removed")).unwrap();
    let pane = sandbox.tmux().window("work");

    pane.run("pictl resume zeppelin");
    pane.wait_screen("Session cwd does not exist");
    pane.press(&["Enter"]);

    let row = sandbox.wait_row("the resumed Pi", |row| row["session_file"] == json!(file));
    assert_eq!(row["cwd"], json!(sandbox.folder("app")));
}
