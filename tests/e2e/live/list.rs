//! What `ls` and `watch` print.

use unicode_width::UnicodeWidthStr;

use crate::support::*;

fn names(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn rows_come_most_urgent_first_and_can_be_filtered() {
    let sandbox = Sandbox::bare();
    let fake =
        |name: &str, state| sandbox.fake().state(state).with(json!({"name": name, "model": format!("m/{name}x")}));
    let _fakes = [
        fake("idle", "waiting/editor").in_pane(&sandbox.tmux().window("backend")).start(),
        fake("busy", "running/tool").with(json!({"project": "Shop"})).start(),
        fake("asks", "waiting/dialog").start(),
        fake("broke", "error").start(),
    ];

    for (filter, expected) in [
        (&[][..], &["asks", "broke", "busy", "idle"][..]),
        (&["shop"], &["busy"]),
        (&["backend"], &["idle"]),
        (&["m/asksx"], &["asks"]),
        (&["waiting", "dialog"], &["asks"]),
        (&["--status", "waiting"], &["asks", "idle"]),
        (&["--status", "idle"], &["broke", "idle"]),
    ] {
        assert_eq!(names(&sandbox.pictl([&["ls", "--json"], filter].concat()).json()), expected, "{filter:?}");
    }
    assert_eq!(sandbox.pictl(["ls", "--status", "busy"]).code, 2);
}

#[test]
fn a_row_has_every_key_of_the_contract() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().in_pane(&sandbox.tmux().window("work")).start();
    let row = &sandbox.rows()[0];

    let keys = "id pid status reason status_since last_run cwd project name model session_file mode unread attention \
                parent children tmux";
    for key in keys.split_whitespace() {
        assert!(row.get(key).is_some(), "{key}");
    }
    let place = "socket server_pid session session_id window window_id window_index pane pane_index stale";
    for key in place.split(' ') {
        assert!(!row["tmux"][key].is_null(), "{key}");
    }
}

#[test]
fn the_table_fits_the_terminal_and_marks_the_callers_own_pi() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let claim = json!({"socket": pane.tmux.socket, "server_pid": pane.tmux.pid(), "pane": pane.id});
    let own = sandbox.fake().state("error").with(json!({"tmux": claim, "branch": "main", "name": "own"})).start();
    let _wide = sandbox.fake().with(json!({"name": "日本語の名前".repeat(9), "model": "mock/m1"})).start();

    for width in [120, 50] {
        pane.resize(width, 20);
        pane.run(&format!("clear; pictl ls; echo done {width}"));
        let screen = pane.wait_screen_that("the table", |screen| screen.contains(&format!("\ndone {width}")));
        let lines: Vec<_> = screen.lines().take_while(|line| !line.starts_with("done")).collect();
        // A narrow terminal gives each row a second line.
        assert_eq!(lines.len(), if width == 120 { 2 } else { 4 }, "{screen}");
        assert!(lines.iter().all(|line| line.width() <= width.into()), "{screen}");
        assert!(lines[0].contains("app own *"), "{screen}");
        assert!(screen.contains(&own.id[..6]), "{screen}");
    }
    assert!(pane.styled_screen().contains("\x1b[2m"));

    pane.run("clear; NO_COLOR=1 pictl ls; echo plain $?");
    pane.wait_screen("plain 0");
    assert!(!pane.styled_screen().contains('\x1b'));
    let piped = sandbox.pictl(["ls"]).success().stdout;
    assert!(!piped.contains('\x1b'), "{piped}");
    assert!(piped.contains(&"日本語の名前".repeat(9)), "{piped}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().start();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);

    let output = sandbox.command("pictl").arg("ls").stdout(writer).output().unwrap();

    assert_eq!(output.status.code(), Some(0));
    assert_eq!(output.stderr, b"");
}

#[test]
fn an_empty_list_says_what_to_do_next() {
    let sandbox = Sandbox::bare();
    assert!(sandbox.pictl(["ls"]).success().stdout.contains("pictl setup"));
    sandbox.setup();
    assert!(sandbox.run(&mut sandbox.command("pictl")).success().stdout.contains("Start `pi`"));
    assert_eq!(sandbox.pictl(["ls", "--json"]).stdout, "[]\n");
}

#[test]
fn names_stay_text_in_the_terminal() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let name = "a\x1b]2;taken\x07\x1b[2J\nb #(touch ran)";
    let _fake = sandbox.fake().with(json!({"name": name, "cwd": format!("/x/{name}"), "branch": name})).start();

    pane.resize(200, 20);
    pane.run("pictl ls; echo exit $?");

    let screen = pane.wait_screen("exit 0");
    assert!(screen.starts_with("$ pictl ls"), "{screen}");
    assert!(screen.contains("[2J b #(touch ran)"), "{screen}");
    assert_ne!(pane.format("#{pane_title}"), "taken");
    assert_eq!(sandbox.rows()[0]["name"], name);
}

#[test]
fn watch_prints_the_list_then_each_change_and_outlives_the_daemon() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    let watch = sandbox.spawn(sandbox.command("pictl").args(["watch", "--json"]));
    let wait_line = |what, accept: &dyn Fn(&Value) -> bool| {
        wait_until(what, || watch.json_lines(), |lines| lines.iter().any(accept));
    };
    wait_line("the list", &|line| line["instances"][0]["id"] == fake.id);
    let words = sandbox.spawn(sandbox.command("pictl").arg("watch"));
    wait_until("the table", || words.stdout(), |text| text.contains("idle"));

    fake.set_state("running/tool");
    wait_line("the change", &|line| line["updated"][0]["reason"] == "tool");
    wait_until("the change in words", || words.stdout(), |text| text.contains("working"));
    sandbox.kill_daemon();
    wait_line("a new list", &|line| line["instances"][0]["reason"] == "tool");
    fake.kill();
    wait_line("the removal", &|line| line["removed"][0] == fake.id);
}

#[test]
fn a_subscriber_gets_only_the_keys_that_it_asks_for() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    sandbox.wait_rows(1);
    let [mut some, mut all] = [(); 2].map(|()| sandbox.connect());
    let snapshot = some.call("instances.subscribe", json!({"keys": ["status", "of_a_later_release"]}));
    assert_eq!(snapshot["instances"], json!([{"id": fake.id, "status": "waiting"}]));
    all.subscribe();

    fake.update(json!({"status": "running", "reason": "tool"}));
    let is_running = |row: &Value| row["status"] == "running";
    assert_eq!(some.updates_until(is_running).last(), Some(&json!({"id": fake.id, "status": "running"})));
    assert_eq!(all.updates_until(is_running).last().unwrap()["reason"], "tool");
}
