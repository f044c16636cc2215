//! How windows end, and what they leave.

use super::*;

#[test]
fn complete_stops_the_work_has_the_window_write_its_handoff_and_closes_it() {
    let sandbox = with_profile();
    let model = sandbox.model();
    model.on(CLOSING, [Reply::bash("true"), Reply::text("We chose Redis.")]);
    let work = model.hold("endless");
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "main");
    let window =
        in_work(&sandbox).args(["--pictl-connect", "auto", "--model", "mock/m2"]).in_pane(&sandbox.tmux().window("w"));
    let session = window.run("pick a cache, says the zebra")["session_file"].take();
    window.submit("endless");
    work.wait_reached();

    window.submit("/complete");

    wait_gone(window.pid);
    let closing = model.wait_request("the closing turn", |request| request.prompt().contains(CLOSING));
    assert_eq!(closing.body["model"], "m2");
    assert!(closing.tools().contains(&"bash"));
    assert!(closing.prompt().contains("unfinished"));
    let handoff = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true);
    assert_eq!(handoff["outcome"], "completed");
    assert_eq!(handoff["text"], "We chose Redis.");
    model.wait_request("the owner to wake", |request| request.prompt().contains("We chose Redis.\n\nTranscript: /"));
    let id = handoff["id"].as_str().unwrap();
    assert!(sandbox.pictl(["handoffs"]).success().stdout.contains("completed  delivered"));
    assert!(sandbox.pictl(["handoffs", "--show", id]).success().stdout.contains("We chose Redis."));

    // The profile has its own copy of the transcript, and the system prompt holds still.
    fs::remove_file(session.as_str().unwrap()).unwrap();
    sandbox.wait_state(owner.pid(), "finished");
    let lookups =
        [("search_handoffs", json!({"text": "ENDLESS"})), ("read_handoff", json!({"id": id, "transcript": true}))];
    model.on("look it up", [Reply::tools(lookups)]);
    run(&mut owner, "look it up");
    let first = model.last_turn();
    assert!(
        matches!(&first.texts("tool")[..], [found, read] if found.starts_with(id) && read.contains("says the zebra"))
    );
    run(&mut owner, "once more");
    assert_eq!(model.last_turn().texts("system"), model.turns()[0].texts("system"));

    // A compaction loses the cache anyway, so the system prompt catches up.
    owner.call(json!({"type": "compact"}));
    run(&mut owner, "after a compaction");
    let system = model.last_turn().texts("system");
    assert!(system.concat().contains(&format!("- {id} (completed")), "{system:?}");
}

#[test]
fn a_killed_window_is_summarised_by_its_model_without_waking_the_owner_and_a_silent_one_leaves_nothing() {
    let sandbox = with_profile();
    summarise_with(&sandbox, Reply::text("It got halfway."));
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "main");
    drop(in_work(&sandbox).rpc());
    let mut window = in_work(&sandbox).args(["--model", "mock/m2"]).rpc();
    // About 130,000 tokens, in a model that has room for 100,000.
    sandbox.model().on("long", [Reply::text(&"word ".repeat(105_000))]);
    run(&mut window, "a long task");

    drop(window);

    let handoff = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true);
    assert_eq!(handoff["outcome"], "interrupted");
    assert_eq!(handoff["text"], "It got halfway.");
    let requests = sandbox.model().requests();
    let calls = requests.iter().filter(|request| request.prompt().contains(SUMMARISING));
    assert!(calls.clone().all(|call| call.body["model"] == "m2"));
    let chunks: Vec<_> = calls.map(model::Request::prompt).collect();
    assert_eq!(chunks.len(), 3);
    assert!(chunks[0].contains("a long task"));
    assert!(chunks[2].contains("It got halfway."));
    assert_eq!(requests.iter().filter(|request| request.is_agent_turn()).count(), 2);
    assert_eq!(handoffs(&sandbox).len(), 1);
}

#[test]
fn a_handoff_a_summary_or_an_answer_that_is_cut_off_says_so() {
    let sandbox = with_profile();
    let model = sandbox.model();
    let long = format!("The start.{}The end.", " word".repeat(62_000));
    model.on(CLOSING, [Reply::cut_off("Closing, you must"), Reply::text(&long)]);
    summarise_with(&sandbox, Reply::cut_off("Summarised, you must"));
    model.on("delegate", [Reply::tool("spawn", json!({"task": "a job"}))]);
    model.on("a job", [Reply::cut_off("Reporting, you must")]);
    model.on("last", [Reply::cut_off("Answering, you must")]);
    let mut owner = in_work(&sandbox).rpc();
    let main = session_of(&sandbox, owner.pid());
    let wait_cut = |words: &str| wait_mail(&main, &format!("{words}, you must\n[Cut off here: the model reached"));

    run(&mut owner, "delegate");
    wait_cut("Reporting");
    let mut window = in_work(&sandbox).rpc();
    run(&mut window, "first");
    prompt(&mut window, "/complete");
    wait_cut("Closing");

    run(&mut window, "second");
    prompt(&mut window, "/complete");
    let mail = wait_mail(&main, "The start.").pop().unwrap();
    assert!(mail.contains("\n[10020 characters are left out here.]\n") && mail.contains("The end."));

    let id = sandbox.wait_record("it", |record| record["pid"] == window.pid())["id"].take();
    for args in [&["send", id.as_str().unwrap(), "--wait", "last"][..], &["read", id.as_str().unwrap()]] {
        let output = sandbox.pictl(args);
        assert_eq!((output.code, &*output.stdout), (1, "Answering, you must\n"));
        assert!(output.stderr.contains("was cut off"), "{output:?}");
    }
    drop(window);
    wait_cut("Summarised");
}

#[test]
fn a_window_is_completed_from_outside_with_a_command() {
    let sandbox = with_profile();
    sandbox.model().on(CLOSING, [Reply::text("We chose Redis.")]);
    let _owner = in_work(&sandbox).rpc();
    let window = in_work(&sandbox).args(["--pictl-connect", "auto"]).in_pane(&sandbox.tmux().window("w"));
    window.run("pick a cache");

    sandbox.pictl(["send", &window.id(), "--command", "--wait", "/complete"]).success();

    wait_gone(window.pid);
    let handoff = wait_handoff(&sandbox, "its text", |handoff| handoff["text"] == "We chose Redis.");
    assert_eq!(handoff["outcome"], "completed");
}

#[test]
fn with_no_owner_handoffs_wait_and_when_no_model_writes_one_a_fallback_stands() {
    let sandbox = with_profile();
    summarise_with(&sandbox, Reply::final_error());
    sandbox.model().on(CLOSING, [Reply::final_error()]);
    let first_owner = in_work(&sandbox).rpc();
    let mut window = in_work(&sandbox).rpc();
    drop(first_owner);
    wait_role(&window, "no owner", |role| role["connected"] == false);
    run(&mut window, "the task");
    prompt(&mut window, "/complete");
    assert_eq!(handoffs(&sandbox)[0]["delivered"], false);
    sandbox.pictl(["daemon", "restart"]).success();

    let owner = in_work(&sandbox).rpc();

    let mail = wait_mail(&session_of(&sandbox, owner.pid()), "[Fallback").pop().unwrap();
    for part in [", completed, ", "Task: the task", "Last result: echo: the task", "/transcripts/"] {
        assert!(mail.contains(part), "{mail}");
    }
    assert_eq!(sandbox.model().requests().iter().filter(|request| request.prompt() == "the task").count(), 1);
}

#[test]
fn a_headless_run_prints_only_its_reply_and_leaves_a_handoff() {
    let sandbox = with_profile();
    sandbox.model().on(CLOSING, [Reply::text("noted"), Reply::text("noted again")]);
    sandbox.model().on("fail", [Reply::final_error()]);

    let alone = sandbox.pictl(["ask", "work", "--", "--help", "@me"]).success();
    assert_eq!(alone.stdout, "echo: --help @me\n");
    assert_eq!(alone.stderr, "");
    let _owner = in_work(&sandbox).rpc();
    assert_eq!(in_work(&sandbox).print("joined").success().stdout, "echo: joined\n");
    let failed = sandbox.pictl(["ask", "work", "fail"]);
    assert!(failed.code != 0, "{failed:?}");
    assert!(failed.stdout.is_empty(), "{failed:?}");

    let left: Vec<_> = handoffs(&sandbox).iter().map(|one| format!("{} {}", one["task"], one["outcome"])).collect();
    assert_eq!(left, [r#""fail" "interrupted""#, r#""joined" "completed""#, r#""--help @me" "completed""#]);
}

#[test]
fn a_headless_run_waits_for_a_daemon_that_has_yet_to_hear_of_its_task() {
    let sandbox = with_profile();
    // The timer holds nothing open, so the daemon goes on only if pictl keeps this Pi from exiting.
    let pause = r#"export default (pi) => {
        const daemon = Number(process.env.DAEMON);
        let runs = 0;
        pi.on("before_agent_start", () => void process.kill(daemon, "SIGSTOP"));
        pi.on("agent_settled", () => {
            if (++runs === 2) setTimeout(() => process.kill(daemon, "SIGCONT"), 500).unref();
        });
        process.on("exit", () => process.kill(daemon, "SIGCONT"));
    };"#;
    sandbox.write(sandbox.agent_dir().join("extensions/pause.ts"), pause);
    sandbox.model().on(CLOSING, [Reply::text("noted")]);

    in_work(&sandbox).env("DAEMON", sandbox.daemon_pid().to_string()).print("task").success();

    let handoff = wait_handoff(&sandbox, "its handoff", |_| true);
    assert_eq!([&handoff["outcome"], &handoff["text"]], ["completed", "noted"]);
}

#[test]
fn half_a_surrogate_pair_in_a_handoff_is_accepted() {
    let sandbox = with_profile();
    let mut socket = sandbox.connect();
    let window = json!({"id": "w1", "task": "t"});
    socket.call("seats.sync", json!({"profile": "work", "instance": "i", "cwd": "/", "window": window, "have": []}));

    let request = r#"{"jsonrpc":"2.0","id":9,"method":"seats.complete","params":{"profile":"work","window":"w1","text":"a\ud83d"}}"#;
    socket.send_bytes(format!("{request}\n")).unwrap();

    socket.response(9).unwrap();
    assert_eq!(handoffs(&sandbox)[0]["text"], "a\u{fffd}");
}

#[test]
fn only_the_handoffs_that_are_wanted_are_held_in_memory() {
    let sandbox = with_profile();
    let stored = std::fs::read_to_string(fixture("v1/profiles/work/handoffs/3f2a9c11.json")).unwrap();
    let stored = stored.replace("We chose", &"x".repeat(16_000));
    for number in 1000..2000 {
        let own = stored.replace("3f2a9c11", &format!("3f2a{number}")).replace("1798218700000", &number.to_string());
        sandbox.write(sandbox.pictl_home().join(format!("state/profiles/work/handoffs/3f2a{number}.json")), own);
    }
    let before = process::peak_memory_kib(sandbox.daemon_pid());

    for (request, wanted) in [
        (json!({"limit": 1}), "3f2a1999"),
        (json!({"id": "3f2a1500"}), "3f2a1500"),
        (json!({"search": "redis", "limit": 1}), "3f2a1999"),
    ] {
        let found = sandbox.connect().call("profiles.handoffs", request);
        assert_eq!((&found[0]["id"], &found[1]), (&json!(wanted), &Value::Null));
    }

    // Their texts are 16 MB.
    assert!(process::peak_memory_kib(sandbox.daemon_pid()) - before < 10_000);
}
