//! Answering in the two dashboards, the sidebar and `attach`.

use super::*;

const PIS: usize = 8;

/// A terminal of 80 by 24, attached to the session `work`, whose server has the plugin.
fn attach_with_plugin(sandbox: &Sandbox) -> tmux::Client {
    let tmux = sandbox.tmux();
    let plugin = sandbox.write("plugin.conf", sandbox.pictl(["tmux"]).success().stdout);
    tmux.run(["source-file", plugin.to_str().unwrap()]);
    let client = tmux.attach("work");
    client.terminal.resize(80, 24);
    client
}

#[test]
fn eight_pis_behind_a_permission_gate_are_run_from_the_popup_without_visiting_a_pane() {
    let sandbox = Sandbox::new();
    // A message in the status line would keep older tmux from drawing.
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[notify]\ntmux = false\n");
    let home = sandbox.tmux().window("work");
    let launch = |number| {
        let work = Reply::bash(&format!("touch made-{number}"));
        sandbox.model().on(&format!("do job {number}"), [work, Reply::text(&format!("Job {number} is done."))]);
        let command = sandbox.pi().args(["--name", &format!("job{number}")]);
        // Half have the real extension's custom dialog, and half a plain confirm.
        let gated = if number % 2 == 0 { command.with_permission_system() } else { command.with_gate() };
        gated.in_pane(&sandbox.tmux().window("work"))
    };
    let pis: Vec<_> = (0..PIS).map(launch).collect();
    let client = attach_with_plugin(&sandbox);
    let screen = &client.terminal;
    let select = |number: usize| {
        screen.press(&["C-u"]);
        screen.wait_screen("type to filter");
        screen.type_text(&format!("job{number}"));
        screen.wait_screen(&format!("› job{number}"));
    };
    screen.press(&["C-b", "a"]);
    screen.wait_screen("Live 8");

    for (number, pi) in pis.iter().enumerate() {
        select(number);
        screen.press(&["C-r"]);
        screen.wait_screen(&format!("to job{number} ›"));
        screen.run(&format!("do job {number}"));
        pi.wait_state("waiting/dialog");
    }
    screen.press(&["C-u"]);
    screen.wait_screen("? 8 asking");
    for (number, pi) in pis.iter().enumerate() {
        select(number);
        screen.wait_screen(&format!("bash: touch made-{number}"));
        screen.press_until("C-r", &format!("answer job{number} ›"));
        if number % 2 == 0 {
            screen.wait_screen("(y) Yes");
            screen.press(&["y", "y"]);
        } else {
            screen.run("yes");
        }
        pi.wait_state("finished");
        screen.wait_screen(&format!("> do job {number}"));
        // Its preview reads it.
        pi.wait_row("it to be read", |row| row["detail"] == format!("Job {number} is done.") && row["unread"] == false);
        assert!(sandbox.folder("app").join(format!("made-{number}")).exists());
    }
    assert_eq!(client.pane_id(), home.id);
    assert_eq!(sandbox.model().turns().len(), 2 * PIS, "no answer became a prompt");
}

#[test]
fn the_sidebar_opens_answers_follows_a_jump_and_closes() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[notify]\ntmux = false\n");
    sandbox.tmux().window("work");
    let pi = sandbox.pi().with_probe().args(["--name", "deploy"]).in_pane(&sandbox.tmux().window("work"));
    pi.submit("/ask select");
    pi.wait_state("waiting/dialog");
    let client = attach_with_plugin(&sandbox);
    let screen = &client.terminal;

    screen.press(&["C-b", "A"]);
    screen.wait_screen("Which colour?");
    screen.press(&["C-r"]);
    screen.wait_screen("3. blue");
    screen.press_until("3", "› 3. blue");
    screen.press(&["Enter"]);
    pi.pane.wait_screen("result: \"blue\"");

    screen.wait_screen("idle");
    screen.press_until("Enter", "/100k");
    client.wait_viewing(&pi.pane);
    wait_until(
        "the sidebar to follow",
        || pi.pane.format("#{P:#{pane_width} }"),
        |widths| widths.starts_with("34 ") || widths.ends_with(" 34 "),
    );
    screen.wait_screen("Live 1");
    screen.press(&["C-b", "A"]);
    wait_until("it to close", || pi.pane.format("#{window_panes}"), |count| count == "1");
}

#[test]
fn the_dashboard_in_pi_shows_a_question_and_answers_it() {
    let sandbox = Sandbox::new();
    sandbox
        .model()
        .on("work", [Reply::bash("echo first"), Reply::tool("confirm", json!({})), Reply::text("Is that all?")]);
    let asker = sandbox.pi().with_permission_system().with_probe().in_pane(&sandbox.tmux().window("work"));
    let own = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    own.pane.resize(80, 24);
    asker.submit("work");
    asker.wait_state("waiting/dialog");

    own.submit("/dashboard");
    own.pane.wait_screen("bash: echo first");
    own.pane.wait_screen("(y) Yes");
    own.pane.press_until("C-r", "your keys go to the dialog");
    own.pane.press(&["y", "y"]);

    own.pane.wait_screen("2. No");
    own.pane.press_until("C-r", "answer ›");
    own.pane.run("no");
    wait_tool_result(&sandbox, "denied");
    own.pane.wait_screen("> work");
    asker.wait_row("its preview to read it", |row| row["detail"] == "Is that all?" && row["unread"] == false);
}

#[test]
fn attach_answers_both_sorts_of_dialog_and_keeps_the_prompt_that_was_being_typed() {
    let sandbox = Sandbox::new();
    let turn = Gate::default();
    let replies = [Reply::bash("echo first").held(&turn), Reply::tool("confirm", json!({})), Reply::text("done")];
    sandbox.model().on("work", replies);
    let pi = sandbox.pi().with_permission_system().with_probe().in_pane(&sandbox.tmux().window("work"));
    let viewer = sandbox.tmux().window("work");
    viewer.run(&format!("pictl attach {}", pi.id()));
    viewer.wait_screen("enter sends");
    viewer.run("work");
    viewer.type_text("half a thought");
    viewer.wait_screen("› half a thought");
    turn.release();

    viewer.wait_screen("(y) Yes");
    viewer.press_until("y", "1. Yes");
    let mut piped = sandbox.spawn(sandbox.command("pictl").args(["attach", &pi.id()]));
    piped.write("yes\n");
    wait_until("a refusal", || piped.stdout(), |text| text.contains("not sent, because a question is open"));

    viewer.press_until("#", "#");
    // A second `y` may have come too late for the first dialog.
    viewer.press(&["C-u", "2"]);
    viewer.wait_screen("› 2");
    viewer.press(&["Enter"]);
    wait_tool_result(&sandbox, "denied");
    viewer.wait_screen("› half a thought");
    assert!(sandbox.model().turns().iter().all(|turn| turn.prompt() == "work"));
}

#[test]
fn the_terminals_cursor_is_at_the_text_in_every_filter_as_an_input_method_needs() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let shell = sandbox.tmux().window("work");
    for (pane, command, placeholder) in [
        (&shell, "pictl", "type to filter"),
        (&pi.pane, "/dashboard", "type to filter"),
        (&pi.pane, "/rs", "type to search"),
    ] {
        pane.paste(command);
        pane.press(&["Enter"]);
        pane.wait_screen(placeholder);
        pane.type_text("日本語");
        pane.press(&["Left"]);
        let screen = pane.wait_screen("日本語");
        let (y, line) = screen.lines().enumerate().find(|(_, line)| line.contains("日本語")).unwrap();
        let x = line[..line.find('日').unwrap()].chars().count() + 4;
        wait_until(command, || pane.format("#{cursor_x},#{cursor_y}"), |cursor| *cursor == format!("{x},{y}"));
        pane.press(&["Escape"]);
        pane.wait_screen_that("it to close", |screen| !screen.contains("日本語"));
    }
}
