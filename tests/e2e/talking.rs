//! `send`, `read`, `wait`, `interrupt` and `attach`, against the real Pi.

use crate::support::*;

fn start(sandbox: &Sandbox) -> (Pi, String) {
    let pi = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    (pi, id)
}

/// Awaits that many messages in the Pi's queue.
fn wait_queued(sandbox: &Sandbox, id: &str, count: usize) {
    let mut viewer = sandbox.connect();
    viewer.call("instances.attach", json!({"target": id}));
    while viewer.notification("instances.chat")["activity"]["queued"].as_array().is_none_or(|all| all.len() != count) {}
}

#[test]
fn a_prompt_is_delivered_answered_and_read_back() {
    let sandbox = Sandbox::new();
    sandbox.forbid_autostart();
    let (pi, id) = start(&sandbox);
    sandbox.model().on("fail", [Reply::final_error()]);

    // The Pi was there before the daemon, and the draft in its editor is its user's.
    pi.pane.type_text("my own draft");
    assert_eq!(sandbox.rows()[0]["id"], id);
    assert_eq!(sandbox.pictl(["send", &id, "/quit", "please"]).success().stdout, "delivered\n");
    assert_eq!(sandbox.pictl(["wait", &id, "--until", "finished"]).success().stdout, "finished\n");
    assert_eq!(sandbox.pictl(["read", &id]).success().stdout, "echo: /quit please\n");
    pi.pane.wait_frame(&["echo: /quit please", "my own draft"], &[]);

    let mut piped = sandbox.start_pictl(["send", &id, "--wait"]);
    piped.write("two\nlines\n");
    assert_eq!(piped.finish().success().stdout, "echo: two\nlines\n");
    assert_eq!(sandbox.pictl(["read", &id, "-n", "2"]).success().stdout, "> two\n> lines\n\necho: two\nlines\n\n");

    let failed = sandbox.pictl(["send", &id, "fail", "--wait"]);
    assert_eq!(failed.code, 1, "{failed:?}");
    assert!(failed.stderr.contains("the model refuses"), "{failed:?}");
    assert_eq!(sandbox.pictl(["read", &id]).code, 1);
    let unread = sandbox.run(sandbox.command("bash").args(["-c", r#"exec > >(:); wait $!; pictl read "$0""#, &id]));
    assert_eq!(unread.code, 1, "a closed pipe hides no failure: {unread:?}");
    let late = sandbox.pictl(["wait", &id, "--until", "running,stopped", "--timeout", "0.2"]);
    assert_eq!(late.code, 124, "{late:?}");
    assert!(late.stderr.contains("was running or stopped"), "{late:?}");
    assert_eq!(sandbox.pictl(["send", "app", "part of a project's name is no target"]).code, 3);
}

#[test]
fn a_sender_is_answered_only_once_the_list_agrees() {
    let sandbox = Sandbox::new();
    let slow = r#"export default (pi) => pi.on("agent_end", () => new Promise((done) => setTimeout(done, 500)));"#;
    let pi = sandbox.pi().args(["-e"]).args([sandbox.write("slow.ts", slow)]).rpc();

    sandbox.pictl(["send", &pi.pid().to_string(), "--wait", "hello"]).success();

    assert_eq!(state(&sandbox.rows()[0]), "finished");
}

#[test]
fn each_waiting_sender_gets_the_answer_to_its_own_prompt_even_across_a_restart() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("first");
    let (pi, id) = start(&sandbox);
    let mut first = sandbox.start_send([&id, "first", "--wait"]);
    answer.wait_reached();
    let mut second = sandbox.start_send([&id, "second", "--wait"]);
    wait_queued(&sandbox, &id, 1);
    pi.pane.paste("the user's own");
    pi.pane.press(&["M-Enter"]);
    pi.pane.wait_screen("Follow-up: the user's own");
    let receipt = sandbox.pictl(["send", &id, "third", "--json"]).json();
    assert_eq!(receipt["delivery"], "queued");
    assert_eq!(receipt["behind"], "run");

    sandbox.kill_daemon();
    answer.release();

    assert_eq!(first.finish().success().stdout, "released\n");
    assert_eq!(second.finish().success().stdout, "echo: second\n");
    assert_eq!(pi.wait_state("finished")["last_run"]["n"], 1);
    let asked = sandbox.model().last_turn().texts("user");
    assert_eq!(asked, ["first", "the user's own", "second", "third"]);
}

#[test]
fn steers_arrive_in_order_at_the_next_safe_point_and_share_the_answer() {
    let sandbox = Sandbox::new();
    let tool = Reply::bash("until [ -e go ]; do sleep 0.05; done");
    sandbox.model().on("long", [tool, Reply::bash("touch too-late")]);
    sandbox.model().on("left", [Reply::bash("true")]);
    let (pi, id) = start(&sandbox);
    let mut long = sandbox.start_send([&id, "long", "--wait"]);
    pi.wait_state("running/tool");

    for steer in ["left", "right"] {
        assert_eq!(sandbox.pictl(["send", &id, steer, "--steer"]).success().stdout, "queued behind the present work\n");
    }
    sandbox.write("home/app/go", "");

    let output = long.finish().success();
    assert_eq!(output.stdout, "echo: right\n");
    assert!(output.stderr.contains("because of a steer"), "{output:?}");
    assert_eq!(sandbox.model().last_turn().texts("user"), ["long", "left", "right"]);
    assert!(!sandbox.path("home/app/too-late").exists());
}

#[test]
fn an_interruption_fails_the_waiting_sender_and_loses_no_queued_text() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("work");
    let (pi, id) = start(&sandbox);
    let mut running = sandbox.start_send([&id, "work", "--wait"]);
    answer.wait_reached();
    assert!(sandbox.pictl(["read", &id]).stderr.contains("that Pi has not answered anything yet"));
    let mut queued = sandbox.start_send([&id, "and then this", "--wait"]);
    wait_queued(&sandbox, &id, 1);

    assert_eq!(
        sandbox.pictl(["interrupt", &id]).success().stdout,
        "interrupted; moved 1 queued message to its editor\n"
    );

    assert_eq!(state(&pi.row()), "stopped/cancelled");
    for (sender, cause) in [(&mut running, "interrupted"), (&mut queued, "withdrawn")] {
        let output = sender.finish();
        assert_eq!(output.code, 1, "{output:?}");
        assert!(output.stderr.contains(cause), "{output:?}");
    }
    pi.pane.wait_screen("and then this");
    assert_eq!(sandbox.pictl(["interrupt", &id]).success().stdout, "nothing was running\n");
}

#[test]
fn a_message_waits_for_a_dialog_and_never_answers_it() {
    let sandbox = Sandbox::new();
    let (pi, id) = start(&sandbox);
    pi.submit("/confirm");
    pi.wait_state("waiting/dialog");

    assert_eq!(sandbox.pictl(["send", &id, "yes"]).success().stdout, "queued until a dialog is answered\n");
    assert_eq!(sandbox.pictl(["send", &id, "again", "--wait", "--timeout", "0.3"]).code, 124);
    let mut waiting = sandbox.start_send([&id, "once more", "--wait"]);
    wait_until("a note", || waiting.stderr(), |notes| notes.contains("a dialog that asks \"Allow the probe?"));
    signal(waiting.pid(), Signal::TERM);
    assert!(waiting.finish().stderr.contains("cancelled, but the message stays"));
    pi.pane.press(&["Escape"]);

    assert!(pi.pane.wait_screen("echo: again").contains("probe denied"));
}

#[test]
fn a_prompt_that_another_extension_swallows_is_not_called_delivered() {
    let sandbox = Sandbox::new();
    let swallow = r#"import { writeFileSync } from "node:fs";
        export default (pi) => { pi.on("input", () => {
            writeFileSync("swallowed", "");
            return { action: "handled" };
        }); };"#;
    let pi = sandbox.pi().with_clock().args(["-e"]).args([sandbox.write("swallow.ts", swallow)]).rpc();
    let mut sender = sandbox.start_send([&pi.pid().to_string(), "hello", "--wait"]);
    wait_until("the prompt to be swallowed", || sandbox.path("home/app/swallowed").exists(), |exists| *exists);

    sandbox.pi_clock(pi.pid()).advance_until("Pi to give up", seconds(6), || sender.has_exited(), |exited| *exited);

    let output = sender.finish();

    assert_eq!(output.code, 1, "{output:?}");
    assert!(output.stderr.contains("did not start on it"), "{output:?}");
}

#[test]
fn line_separators_and_emoji_cross_unchanged_a_byte_at_a_time() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().rpc();
    let text = "a\u{2028}b\u{2029}c 👩‍👩‍👧 \r end";
    let params = json!({"target": pi.pid().to_string(), "text": text, "wait": true});
    let mut socket = sandbox.connect();

    let line = format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "instances.send", "params": params}));
    for byte in line.bytes() {
        socket.send_bytes([byte]).unwrap();
    }

    assert_eq!(socket.response(1).unwrap()["answer"]["text"], format!("echo: {text}"));
}

#[test]
fn a_pi_without_the_extension_is_told_to_reload() {
    let sandbox = Sandbox::bare();
    let pid = sandbox.pi().in_pane(&sandbox.tmux().window("work")).pid.to_string();
    sandbox.wait_rows(1);

    for command in
        [&["send", &pid, "hello"][..], &["read", &pid], &["interrupt", &pid], &["attach", &pid], &["wait", &pid]]
    {
        let output = sandbox.pictl(command);
        assert_eq!(output.code, 1, "{command:?}: {output:?}");
        assert!(output.stderr.contains("/reload"), "{command:?}: {output:?}");
    }
}

#[test]
fn viewers_replay_follow_and_type_and_leaving_only_detaches() {
    let sandbox = Sandbox::new();
    let tool = Reply::bash("echo so far; until [ -e go ]; do sleep 0.05; done");
    sandbox.model().on("build", [tool]);
    let (pi, id) = start(&sandbox);
    pi.run("earlier \x1b[2J");
    let terminal = sandbox.terminal();
    terminal.run(&format!("pictl attach {id}; echo exit $?"));
    let mut piped = sandbox.start_pictl(["attach", &id]);
    assert!(terminal.wait_screen("ready").contains("echo: earlier"));

    terminal.run("build it");
    terminal.wait_screen_that("the tool's output", |screen| screen.contains("\nso far\nworking"));
    // Shift+Enter, as a terminal reports it that can.
    terminal.type_text("second\x1b[13;2u一 thought");
    terminal.wait_screen("› second\n  一 thought");
    terminal.press(&["C-u", "BSpace"]);
    terminal.run(" thought");
    terminal.wait_screen("queued: second thought");
    terminal.press(&["M-Up"]);
    terminal.wait_screen("› second thought");
    terminal.press(&["C-u"]);
    sandbox.kill_daemon();
    sandbox.write("home/app/go", "");
    let screen = terminal.wait_screen("echo: build it");
    assert_eq!(screen.matches("> build it").count(), 1, "{screen}");

    terminal.run("/tidy");
    terminal.wait_frame(&["`pictl send --command` runs", "echo: /tidy"], &[]);
    terminal.press(&["C-d"]);
    terminal.wait_screen("exit 0");
    pi.reload();
    piped.write("from a pipe\n");
    wait_until("the answer", || piped.stdout(), |text| text.contains("echo: from a pipe"));
    pi.quit();
    let seen = piped.finish().success().stdout;
    assert!(seen.contains("• bash echo so far"), "{seen}");
    assert!(seen.ends_with("[that Pi has exited]\n"), "{seen}");
    assert!(!seen.contains('\x1b'), "{seen}");
    assert!(!seen.contains("second thought"), "{seen}");
}
