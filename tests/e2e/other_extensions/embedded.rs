//! The agents of the two real subagent extensions.

use super::*;

#[test]
fn agents_inside_pi_are_counted_and_waited_for_and_their_sessions_are_held() {
    let sandbox = Sandbox::new();
    let agents = [background_agent("first job", false), background_agent("second job", true)];
    sandbox.model().on("delegate", [Reply::tools(agents), Reply::text("started")]);
    let jobs = ["first job", "second job"].map(|job| sandbox.model().hold(job));
    let pi = sandbox.pi().with_package("@tintinweb/pi-subagents").in_pane(&sandbox.tmux().window("work"));
    let id = &pi.id();

    let own_session = pi.run("delegate")["session_file"].take();
    jobs.iter().for_each(Gate::wait_reached);

    let row = pi.wait_row("two agents", |row| row["children"]["running"] == 2);
    assert_eq!((state(&row), &row["session_file"]), ("finished".into(), &own_session));
    assert_eq!(sandbox.rows_with_children().len(), 1);
    assert!(sandbox.pictl(["ls"]).stdout.contains("2 agents working"));
    assert_eq!(sandbox.pictl(["wait", id, "--timeout", "1"]).code, 124);
    for job in ["first job", "second job"] {
        let session = wait_saved(&sandbox, job);
        assert_eq!(session["held_by"], json!(id));
        assert_eq!(sandbox.pictl(["resume", session["path"].as_str().unwrap()]).code, 4);
    }

    jobs.iter().for_each(Gate::release);
    sandbox.pictl(["wait", id]).success();
    assert_eq!(pi.row()["children"]["running"], 0);
    // Their extension may give them more work, until it closes them.
    assert_eq!(wait_saved(&sandbox, "first job")["held_by"], json!(id));
    pi.new_session();
    pi.wait_row("no agents", |row| row["embedded"].is_null());
    assert_eq!(wait_saved(&sandbox, "first job")["held_by"], Value::Null);
}

#[test]
fn a_subagent_in_the_foreground_is_counted_and_its_session_is_held() {
    let sandbox = Sandbox::new();
    let call = json!({"agent": "delegate", "task": "the job", "async": false});
    sandbox.model().on("hand it on", [Reply::tool("subagent", call)]);
    let job = sandbox.model().hold("the job");
    let mut pi = sandbox.pi().with_package("pi-subagents").rpc();

    prompt(&mut pi, "hand it on");
    job.wait_reached();

    let row = sandbox.wait_row("an agent", |row| row["children"]["running"] == 1);
    let claim = sandbox.connect().call("sessions.claim", json!({"path": row["embedded"][0]["session_file"]}));
    assert_eq!(claim["holder"]["pid"], pi.pid());
    job.release();
    sandbox.wait_row("its end", |row| row["status"] == "finished" && row["embedded"].is_null());
}

#[test]
fn a_subagent_on_a_fork_of_a_profiles_conversation_is_a_child_and_no_window() {
    let sandbox = Sandbox::new();
    sandbox.pictl(["profile", "create", "work"]).success();
    let call = json!({"agent": "delegate", "task": "the job", "async": true, "context": "fork"});
    sandbox.model().on("hand it on", [Reply::tool("subagent", call)]);
    let job = sandbox.model().hold("the job");
    let mut owner = sandbox.pi().with_package("pi-subagents").args(["--pictl-profile", "work"]).rpc();

    prompt(&mut owner, "hand it on");
    job.wait_reached();

    sandbox.wait_row("a child", |row| row["children"]["running"] == 1);
    let child = sandbox.wait_record("the child", |record| record["parent"].is_string());
    assert_eq!(child["profile"], Value::Null);
    job.release();
    sandbox.wait_row("its end", |row| row["children"]["running"] == 0);
    assert_eq!(sandbox.pictl(["handoffs", "work", "--json"]).json(), json!([]));
}
