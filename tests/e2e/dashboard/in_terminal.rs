//! `pictl` with no arguments.

use crate::support::*;

fn open(pane: &Pane) -> u32 {
    let pid = pane.launch(&pane.tmux.sandbox().command("pictl"));
    pane.wait_screen("type to filter");
    pid
}

fn wait_selected(pane: &Pane, name: &str) {
    let is_selected = |line: &str| line.contains("7m") && line.contains(name) && !line.contains("Live");
    wait_until(name, || pane.styled_screen(), |screen| screen.lines().any(is_selected));
}

fn click(pane: &Pane, text: &str) {
    let screen = pane.wait_screen(text);
    let (y, line) = screen.lines().enumerate().find(|(_, line)| line.contains(text)).unwrap();
    let x = line[..line.find(text).unwrap()].chars().count() + 1;
    let y = y + 1;
    pane.type_text(&format!("\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"));
}

#[test]
fn it_previews_replies_interrupts_and_jumps() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let pane = tmux.window("work");
    sandbox.write(sandbox.agent_dir().join("prompts/tidy.md"), "Tidy the code $1.");
    let pi = sandbox.pi().args(["--name", "fix upload"]).in_pane(&tmux.window("work"));
    let _other = sandbox.fake().state("waiting/dialog").with(json!({"name": "other"})).start();
    // The cost that is shown is then the same whichever call ends first.
    sandbox.model().on_label("hello", Reply::text(model::LABEL).usage(0, 0));
    pi.run("hello");
    let client = tmux.attach("work");
    open(&pane);

    pane.type_text("upl fix");
    pane.wait_frame(&["> hello", "1% context · $0.01"], &["other"]);

    let answer = sandbox.model().hold("more please");
    pane.press(&["C-r"]);
    pane.wait_screen("to fix upload ›");
    pane.run("more please");
    answer.wait_reached();
    pane.wait_screen("thinking");
    // The habit of opening an editor interrupts nothing.
    pane.press(&["C-x", "C-e"]);
    pane.wait_screen("interrupt fix upload ›");
    assert_eq!(pi.row()["status"], "running");
    pane.run("y");
    pane.wait_screen("■");
    pane.press(&["Right", "t"]);
    pane.run("tidy up");
    pane.wait_screen("echo: Tidy the code up.");

    pane.press(&["Enter"]);
    client.wait_viewing(&pi.pane);
    wait_until("the dashboard to close", || pane.format("#{alternate_on}"), |on| on == "0");
}

#[test]
fn a_long_paste_is_refused_as_a_filter_and_sent_whole_as_a_prompt() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().args(["--name", "reader"]).in_pane(&sandbox.tmux().window("work"));
    pi.wait_state("waiting/editor");
    let pane = sandbox.tmux().window("work");
    open(&pane);
    pane.wait_screen("reader");
    let log = "lorem ipsum dolor.\n".repeat(10_000) + "the end";

    pane.paste(&log);
    pane.wait_frame(&["a filter may have 1,000 bytes", "type to filter"], &[]);

    pane.press(&["C-r"]);
    pane.wait_screen("to reader ›");
    pane.paste(&log);
    pane.wait_screen("the end");
    pane.press(&["Enter"]);
    sandbox.model().wait_request("the log", |request| request.texts("user").contains(&log));
}

#[test]
fn a_previewed_line_keeps_its_background_to_the_end() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    pane.run(r"printf '\033[44m%s-band    \033[m\n' blue");
    pane.wait_screen("blue-band");
    let pi = sandbox.fake().in_pane(&pane).start();
    pi.wait_state("waiting/editor");
    let preview = sandbox.connect().call("instances.preview", json!({"target": pi.id}));
    assert!(preview["screen"].as_str().unwrap().contains("[44mblue-band    "), "{preview}");
}

#[test]
fn keys_and_the_mouse_work_at_60_by_15_and_the_selection_follows_its_row() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let pane = tmux.window("work");
    let target = tmux.window("work");
    let named = |name: &str| json!({"name": name});
    let _first = sandbox.fake().state("waiting/dialog").with(named("first")).start();
    let mut second = sandbox.fake().state("running/tool").with(named("second")).start();
    let _third = sandbox.fake().in_pane(&target).with(named("third")).start();
    let client = tmux.attach("work");
    pane.resize(60, 15);
    open(&pane);

    wait_selected(&pane, "first");
    pane.press(&["Down"]);
    wait_selected(&pane, "second");
    second.set_state("stopped/cancelled");
    wait_selected(&pane, "interrupted");
    pane.press(&["C-t"]);
    pane.wait_screen("marked unread");
    pane.press(&["C-r"]);
    pane.run("kept when it fails");
    // The daemon gives an extension eight seconds to connect.
    let has_failed = |screen: &String| screen.contains("/reload");
    let screen = sandbox.daemon_clock().advance_until("the failure", seconds(9), || pane.screen(), has_failed);
    assert!(screen.contains("kept when it fails"), "{screen}");
    pane.press(&["Escape"]);
    pane.wait_screen("type to filter");

    pane.press(&["?"]);
    pane.wait_screen("Press a key");
    pane.press(&["u"]);
    pane.wait_frame(&["marked read"], &["Press a key"]);
    click(&pane, "third");
    wait_selected(&pane, "third");
    click(&pane, "third");
    client.wait_viewing(&target);
}

#[test]
fn it_says_why_the_list_is_gone_and_reconnects() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().start();
    let pane = sandbox.tmux().window("work");
    open(&pane);
    pane.wait_screen("idle");

    sandbox.pictl(["daemon", "stop"]).success();
    pane.wait_frame(&["the daemon was stopped"], &["idle"]);
    sandbox.pictl(["daemon", "start"]).success();
    pane.wait_screen("idle");
}

#[test]
fn every_way_out_restores_the_terminal() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let ways: [&dyn Fn(u32); 4] =
        [&|_| pane.press(&["Escape"]), &|_| pane.press(&["C-c"]), &|pid| signal(pid, Signal::TERM), &|pid| {
            signal(pid, Signal::HUP)
        }];
    for (n, leave) in ways.into_iter().enumerate() {
        let pid = open(&pane);
        leave(pid);
        wait_gone(pid);
        pane.run(&format!("stty -a | grep -q -- -icanon || echo cooked $(({n}))"));
        pane.wait_screen(&format!("cooked {n}"));
        assert_eq!(pane.format("#{alternate_on} #{mouse_any_flag} #{cursor_flag}"), "0 0 1");
    }

    let pid = open(&pane);
    pane.kill();
    wait_gone(pid);
}

#[test]
fn the_second_tab_searches_and_resumes_saved_sessions() {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.session("app").user("about apples").save();
    let wanted = sandbox.session("shop").user("about pears").save();
    let pane = sandbox.tmux().window("work");
    let pid = open(&pane);

    click(&pane, "Saved");
    pane.wait_frame(&["about apples"], &["pears"]);
    pane.press(&["C-g"]);
    pane.type_text("PEARS\r");

    let row = sandbox.wait_row("the resumed Pi", |row| row["session_file"] == json!(wanted));
    assert_eq!(row["pid"], pid);
    assert_eq!(row["project"], "shop");
}

#[test]
fn a_jump_does_not_wait_for_a_prompt_to_an_agent_that_does_not_answer() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let (pane, wanted) = (tmux.window("work"), tmux.window("work"));
    let _wanted = sandbox.fake().in_pane(&wanted).with(json!({"name": "wanted"})).start();
    let fields = json!({"pid": std::process::id(), "extension_version": VERSION, "name": "slow"});
    let slow = sandbox.fake().with(fields).start();
    let mut link = sandbox.connect();
    link.call("link.register", json!({"id": slow.id}));
    let client = tmux.attach("work");
    open(&pane);
    pane.type_text("slow");
    pane.wait_frame(&["slow"], &["wanted"]);
    pane.press(&["C-r", "g", "o", "Enter"]);
    let sent = std::iter::from_fn(|| link.receive()).find(|request| request["method"] == "link.send").unwrap();

    pane.press(&["C-u"]);
    pane.type_text("wanted\r");

    client.wait_viewing(&wanted);
    // Only a prompt that is still awaited can fail for this cause.
    link.send(&json!({"jsonrpc": "2.0", "id": sent["id"], "error": {"code": 1, "message": "out of order"}}));
    pane.wait_screen("out of order");
}
