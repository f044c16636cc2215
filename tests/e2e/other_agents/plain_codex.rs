//! A `codex` that a person has typed. All such share one server, and one writer speaks for them.

use std::fs;

use super::*;

const CODEX: Kind = Kind::Codex;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn plain_codexes_have_true_rows_and_a_pane_only_when_that_is_certain() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(CODEX);
        let [first, second] = [(); 2].map(|()| start(&sandbox));

        approvals_side_by_side(&sandbox, [&first, &second]);
        a_question_an_interrupt_and_an_error(&sandbox, &second);
        a_subagent(&sandbox, &second);
        a_background_command(&sandbox, &first);
        a_new_daemon(&sandbox, &first);
        let left = a_new_conversation(&sandbox, &first);
        a_resume(&first, &left);
        a_join(&sandbox, &first, &second);
        a_quit_in_a_run_and_the_guard(&sandbox, &second);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn the_writer_for_plain_codexes_lasts_as_long_as_their_server_and_their_set_up() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(CODEX);
        sandbox.wait_rows(0);
        assert!(!sandbox.codex_writers_lock().exists());
        let codex = sandbox.launch_agent(CODEX, &sandbox.tmux().window("work"), &[]);
        // No list is asked for meanwhile.
        let first = sandbox.wait_record("its record", |record| record["pid"] == codex.pid);
        signal(sandbox.codex_writer(), Signal::KILL);
        codex.wait_row("a new row", |row| row["id"] != first["id"] && state(row) == "waiting/editor");
        codex.pictl("send", &["--wait", "again"]).success();
        assert_eq!((sandbox.records().len(), sandbox.problems().len()), (1, 0));

        let apart = sandbox.launch_agent(CODEX, &sandbox.tmux().window("work"), &["--no-daemon"]);
        let hung = sandbox.codex_server();
        signal(hung, Signal::STOP);
        codex.wait_detail("unknown", "stopped responding");
        signal(hung, Signal::CONT);
        codex.wait_state("finished");
        signal(hung, Signal::KILL);
        codex.wait_detail("unknown", "its server has ended");
        let last = sandbox.codex_writer();
        signal(codex.pid, Signal::KILL);
        wait_gone(last);

        let next = start(&sandbox);
        apart.wait_state("unknown/no_extension");
        let list = sandbox.pictl(["ls"]).success().stdout;
        assert!(list.contains("codex · its conversation is not known"), "{list}");
        let doctor = sandbox.pictl(["doctor"]).stdout;
        assert!(doctor.contains("`--no-daemon`, and so does not use the shared server"), "{doctor}");
        let last = sandbox.codex_writer();
        sandbox.pictl(["setup", "--agent", "codex", "--remove"]).success();
        wait_gone(last);
        assert!(sandbox.records().is_empty() && is_alive(next.pid));
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn a_side_conversation_takes_no_pane_and_a_withdrawn_prompt_keeps_its_row() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(CODEX);
        let codex = start(&sandbox);
        let gate = Gate::default();
        sandbox.model().on("long-task", [Reply::text("never").held(&gate)]);
        codex.submit("long-task");
        gate.wait_reached();
        codex.pictl("send", &["left-over"]).success();
        codex.press_until_changed("Escape");
        let row = codex.wait_detail("stopped/cancelled", "a prompt was not sent");

        sandbox.model().on("side-task", [CODEX.shell("touch by-side")]);
        codex.submit("/side side-task");
        assert_eq!(codex.wait_detail("waiting/dialog", "touch by-side")["session_id"], row["session_id"]);
        codex.press_until_changed("Escape");
        assert_eq!(codex.wait_state("stopped/cancelled")["id"], row["id"]);
        assert_eq!(sandbox.rows_with_children().len(), 1);

        signal(codex.pid, Signal::HUP);
        wait_paneless(&sandbox, &row["session_id"], "stopped/cancelled");
        assert!(sandbox.pictl(["interrupt", row["id"].as_str().unwrap()]).success().stdout.contains("left-over"));
        sandbox.wait_rows(0);
    });
}

#[test]
fn a_writer_that_fails_is_named_and_is_not_started_again_at_once() {
    let sandbox = Sandbox::new();
    let (socket, starts) = (sandbox.path("run/server"), sandbox.path("scratch/starts"));
    let _server = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    sandbox.script("bin/writer", &format!("[ $1 = shared ] && date +%s >>{}; exit 3", starts.display()));
    sandbox.thaw_codexs_marker();
    let _daemon = sandbox.start_daemon();

    let problems = wait_until("a problem", || sandbox.problems(), |problems| !problems.is_empty());
    let message = problems[0]["message"].as_str().unwrap();
    assert!(message.contains("exit status: 3") && message.contains("pictl setup --agent codex"), "{message}");
    let times = || Vec::from_iter(fs::read_to_string(&starts).unwrap().lines().map(|it| it.parse::<u64>().unwrap()));
    let times = wait_until("a second start", times, |times| times.len() > 1);
    assert!(times[1] - times[0] >= 4, "{times:?}");
}

fn start(sandbox: &Sandbox) -> Agent {
    let codex = sandbox.launch_agent(CODEX, &sandbox.tmux().window("work"), &[]);
    codex.wait_ready();
    codex.wait_row("its pane", |row| row["tmux"]["pane"] == codex.pane.id);
    codex
}

fn wait_paneless(sandbox: &Sandbox, session: &Value, wanted: &str) -> Value {
    let row = sandbox.wait_row(&format!("a row with no pane to be {wanted}"), |row| {
        row["session_id"] == *session && row["tmux"].is_null() && state(row) == wanted
    });
    assert!(row["parent"].is_null() && !row["can"].as_array().unwrap().contains(&json!("close")), "{row}");
    row
}

fn approvals_side_by_side(sandbox: &Sandbox, [first, second]: [&Agent; 2]) {
    sandbox.model().on("first-task", [CODEX.shell("touch by-first && hold first"), Reply::text("made it")]);
    sandbox.model().on("second-task", [CODEX.shell("touch by-second")]);
    first.submit("first-task");
    second.pictl("send", &["second-task"]).success();
    first.wait_detail("waiting/dialog", "touch by-first");
    second.wait_detail("waiting/dialog", "touch by-second");
    assert_eq!(sandbox.rows_with_children().len(), 2);

    for (codex, answer) in [(second, "no"), (first, "yes")] {
        sandbox.answer(&codex.target(), &sandbox.wait_question(&codex.target(), "Allow"), &[answer]).success();
    }

    second.wait_state("stopped/cancelled");
    first.wait_detail("running/tool", "hold first");
    sandbox.end_hold("first");
    first.wait_detail("finished", "made it");
    first.wait_row("a mark and a change", |row| row["unread"] == true && row["changes"]["files"] == 1);
    assert!(sandbox.path("home/app/by-first").exists() && !sandbox.path("home/app/by-second").exists());
    assert!(first.pictl("read", &[]).success().stdout.contains("made it"));
    assert!(sandbox.restore_entries().is_empty());
}

fn a_question_an_interrupt_and_an_error(sandbox: &Sandbox, codex: &Agent) {
    let gate = Gate::default();
    sandbox.model().on("ask-task", [CODEX.question(), Reply::text("never").held(&gate)]);
    codex.pictl("send", &["ask-task"]).success();
    sandbox.answer(&codex.target(), &sandbox.wait_question(&codex.target(), "colour"), &["Blue"]).success();
    gate.wait_reached();
    assert!(sandbox.model().last_turn().texts("tool").last().unwrap().contains("Blue"));
    codex.wait_state("running/generating");
    codex.pictl("interrupt", &[]).success();
    codex.wait_state("stopped/cancelled");

    sandbox.model().on("bad-task", [Reply::final_error()]);
    codex.submit("bad-task");
    codex.wait_detail("error", "the model refuses");
}

fn a_subagent(sandbox: &Sandbox, codex: &Agent) {
    sandbox.model().on("outer-task", [CODEX.subagent("inner-part"), Reply::text("handed on")]);
    sandbox.model().on("inner-part", [CODEX.shell("hold inner")]);
    codex.pictl("send", &["outer-task"]).success();
    codex.wait_detail("running/tool", "hold inner");
    assert_eq!(sandbox.rows_with_children().len(), 2);
    sandbox.end_hold("inner");
    codex.wait_state("finished");
}

fn a_background_command(sandbox: &Sandbox, codex: &Agent) {
    sandbox.model().on("server-task", [in_background("hold server"), Reply::text("left it on")]);
    codex.pictl("send", &["--wait", "server-task"]).success();
    codex.wait_detail("finished", "in the background: hold server");
    sandbox.end_hold("server");
    codex.wait_row("the command's end", |row| row["detail"] == "left it on");
}

fn in_background(command: &str) -> Reply {
    Reply::tool("exec_command", json!({"cmd": command, "yield_time_ms": 250}))
}

fn a_new_daemon(sandbox: &Sandbox, codex: &Agent) {
    let before = sandbox.codex_writer();
    sandbox.kill_daemon();
    codex.wait_detail("finished", "left it on");
    assert_eq!(codex.pictl("send", &["--wait", "still-there"]).success().stdout, "echo: still-there\n");
    assert_eq!(sandbox.codex_writer(), before);
}

/// Returns the conversation that it has left.
fn a_new_conversation(sandbox: &Sandbox, codex: &Agent) -> Value {
    let left = codex.wait_state("finished")["session_id"].take();
    codex.submit("/new");
    codex.pane.wait_screen("Use current Git worktree");
    codex.pane.press(&["Enter"]);
    assert_ne!(codex.wait_ready()["session_id"], left);
    sandbox.wait_rows(2);
    codex.pictl("send", &["--wait", "fresh-task"]).success();
    codex.pane.wait_screen("echo: fresh-task");
    // It has no row, but the server keeps it for a minute.
    assert_says_how_to_join(sandbox, &left);
    left
}

fn a_resume(codex: &Agent, session: &Value) {
    codex.submit(&format!("/resume {}", session.as_str().unwrap()));
    codex.wait_row("the earlier conversation", |row| row["session_id"] == *session && row["tmux"].is_object());
    codex.pane.wait_screen("echo: still-there");
}

/// Its own conversation is still loaded, and is the only one that names it.
fn a_join(sandbox: &Sandbox, codex: &Agent, other: &Agent) {
    let own = codex.wait_ready()["session_id"].take();
    let joined = other.wait_state("finished");
    codex.submit(&format!("/resume {}", joined["session_id"].as_str().unwrap()));
    codex.pane.wait_screen("handed on");

    wait_paneless(sandbox, &own, "waiting/editor");
    codex.wait_state("unknown/no_extension");
    assert_eq!(other.wait_state("finished")["id"], joined["id"]);
    codex.submit("/quit");
    wait_gone(codex.pid);
    sandbox.wait_rows(1);
}

#[track_caller]
fn assert_says_how_to_join(sandbox: &Sandbox, session: &Value) {
    let (folder, id) = (sandbox.folder("app"), session.as_str().unwrap());
    assert_fails(&sandbox.pictl(["resume", id]), 4, &format!("type: cd {} && codex resume {id}", folder.display()));
}

/// The terminal that started the server has gone by now, and the command drops the variables that would give it away.
fn a_quit_in_a_run_and_the_guard(sandbox: &Sandbox, codex: &Agent) {
    let row = codex.wait_state("finished");
    let (id, output) = (row["id"].as_str().unwrap(), sandbox.path("scratch/output"));
    let answer =
        format!("env -i PATH=\"$PATH\" HOME=\"$HOME\" pictl answer {id} --question \"$(cat ../question)\" yes");
    sandbox.script("bin/sly", &format!("hold sly; ({answer}; echo exit $?) >{} 2>&1", output.display()));
    sandbox.model().on("sly-task", [in_background("sly"), CODEX.shell("touch unseen")]);
    codex.pictl("send", &["sly-task"]).success();
    codex.wait_detail("waiting/dialog", "touch unseen");

    signal(codex.pid, Signal::HUP);
    wait_gone(codex.pid);

    assert_eq!(wait_paneless(sandbox, &row["session_id"], "waiting/dialog")["id"], id);
    assert_says_how_to_join(sandbox, &row["session_id"]);
    let question = sandbox.wait_question(id, "Allow");
    sandbox.write("home/question", question["id"].as_str().unwrap());
    sandbox.end_hold("sly");
    let read = || fs::read_to_string(&output).unwrap_or_default();
    let printed = wait_until("its end", read, |text| text.contains("exit "));
    assert!(printed.contains("an agent's own tools") && printed.ends_with("exit 1\n"), "{printed}");
    sandbox.answer(id, &question, &["yes"]).success();
    wait_paneless(sandbox, &row["session_id"], "finished");
    let history = sandbox.pictl(["history", "--json"]).success().stdout;
    assert!(history.contains("finished") && !history.contains("died"), "{history}");
}
