//! Which events are recorded, whether or not a daemon sees them.

use std::fs;

use super::*;

#[test]
fn runs_and_ends_are_listed_newest_first_with_no_conversation_text() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.pictl_home().join("config.toml"), NO_LABELS);
    assert!(sandbox.pictl(["history"]).success().stdout.starts_with("Nothing has"));
    sandbox.model().on("secret two", [Reply::final_error()]);
    let [quitting, closed] = ["one", "two"].map(|name| named_pi(&sandbox, name));

    quitting.run("secret one");
    closed.run("secret two");
    quitting.quit();
    sandbox.pictl(["close", &closed.id()]).success();
    sandbox.pi().print("secret three").success();

    wait_events(&sandbox, &["finished: one", "failed: two", "closed: one", "closed: two", "finished: app"]);
    let first = &history(&sandbox)[0];
    assert_eq!([&first["repo"], &first["agent"], &first["cost"]], [&json!("app"), &json!("pi"), &json!(REPLY)]);
    let printed = sandbox.pictl(["history", "--since", "1d"]).success().stdout;
    assert!(printed.lines().next().unwrap().contains("finished  app"), "{printed}");
    assert!(printed.contains("\n$0.02 in ") && printed.ends_with("1 failed  2 finished  2 closed\n"), "{printed}");
    let served = sandbox.connect().call("views.history", json!({"width": 40}));
    assert_eq!((served["lines"].as_array().unwrap().len(), &served["summary"][0]["text"]), (5, &json!("$0.02")));
    assert!(!fs::read_to_string(sandbox.pictl_home().join("state/history.jsonl")).unwrap().contains("secret"));
    assert_eq!(fs::read_dir(sandbox.pictl_home().join("state/ended")).unwrap().count(), 0);
}

#[test]
fn what_happens_while_no_daemon_runs_is_recorded_once() {
    let sandbox = Sandbox::new();
    let [stays, quits] = ["stays", "quits"].map(|name| named_pi(&sandbox, name));
    let [killed, hung_up] = ["killed", "hung up"].map(|name| busy_pi(&sandbox, name));
    stays.run("first");
    wait_events(&sandbox, &["finished: stays"]);
    sandbox.pictl(["daemon", "stop"]).success();

    for (pi, n) in [(&stays, 2), (&quits, 1)] {
        pi.submit("again");
        pi.wait_record("the run's end", |record| record["last_run"]["n"] == n);
    }
    quits.quit();
    signal(killed.pid, Signal::KILL);
    hung_up.pane.kill();
    [killed.pid, hung_up.pid].into_iter().for_each(wait_gone);

    for _ in 0..2 {
        let mut events = events(&sandbox);
        events.sort();
        let ends = ["closed: quits", "died mid-run: hung up", "died mid-run: killed"];
        assert_eq!(events, [ends, ["finished: quits", "finished: stays", "finished: stays"]].concat());
        sandbox.kill_daemon();
    }
}

#[test]
fn since_leaves_out_what_is_older() {
    let sandbox = Sandbox::bare();
    let ran = |name: &str, hours_ago: u64| {
        let last_run = json!({"n": 1, "outcome": "completed", "ended_at": fake::now_ms() - hours_ago * 3_600_000});
        sandbox.fake().with(json!({"name": name, "last_run": last_run, "cost": hours_ago})).start()
    };
    let _fakes = [ran("old", 30), ran("new", 2)];

    assert_eq!(events(&sandbox), ["finished: old", "finished: new"]);
    let recent = sandbox.pictl(["history", "--since", "1d"]).success().stdout;
    assert_eq!(recent, " 2h  finished  new  app  $2.00\n\n$2.00 in 2h  1 finished\n");
    assert_eq!(sandbox.pictl(["history", "--since", "soon"]).code, 2);
}
