//! Names in tmux, and in Rex. Rex cannot be installed here: a script stands in for it.

use std::fs;

use crate::support::*;

fn wait_names(pane: &Pane, wanted: &str) {
    wait_until("the names", || pane.format("#{session_name} #{window_name}"), |names| names == wanted);
}

/// After a first prompt, returns when any call for a label would have been made.
fn let_naming_run(pi: &Pi) {
    // The daemon's answer about the setting comes first, or the time that passes would cut that request off.
    pi.round_trip();
    pi.clock().advance(seconds(4));
    pi.run("a later call to the model");
}

#[test]
fn the_first_prompt_names_session_window_and_row_in_the_background() {
    let sandbox = Sandbox::new();
    let call = Gate::default();
    sandbox.model().on_label("login", Reply::text("Fix-Login\n").held(&call));
    sandbox.model().on_label("upload", Reply::text("speed-up-upload"));
    let tmux = sandbox.tmux();
    tmux.window("my_#(touch ran)".replace('#', "##").as_str());
    let pi = sandbox.pi().in_pane(&tmux.window_in("7", &sandbox.folder("my.#(touch ran)")));

    pi.run("repair the login");
    call.release();
    wait_names(&pi.pane, "my_#(touch ran)-2 fix-login");
    pi.wait_row("the label", |row| row["name"] == "fix-login");
    assert_eq!(sandbox.pictl(["sessions", "--all", "--json"]).json()[0]["label"], "fix-login");
    pi.run("a second prompt about the login");
    pi.reload();
    assert_eq!(sandbox.model().labelled_tasks(), ["repair the login"]);
    assert_eq!(pi.row()["name"], "fix-login");

    pi.new_session();
    pi.run("the upload is slow");
    wait_names(&pi.pane, "my_#(touch ran)-2 speed-up-upload");
    pi.quit();
    wait_until("tmux to name the window", || pi.pane.format("#{automatic-rename}"), |automatic| automatic == "1");
    assert!(!sandbox.folder("my.#(touch ran)").join("ran").exists());
    assert!(!sandbox.path("home/app/ran").exists());
}

#[test]
fn a_persons_name_a_shared_window_and_a_later_window_are_left_alone() {
    let sandbox = Sandbox::new();
    let call = Gate::default();
    sandbox.model().on_label("one", Reply::text("first-label").held(&call));
    sandbox.model().on_label("two", Reply::text("second-label"));
    let tmux = sandbox.tmux();
    let renamed = sandbox.pi().in_pane(&tmux.window("1"));
    tmux.window("2");
    let shared = sandbox.pi().in_pane(&tmux.window("2"));
    let _neighbour = sandbox.fake().in_pane(&shared.pane.split()).start();

    renamed.run("one");
    call.wait_reached();
    tmux.run(["rename-window", "-t", &renamed.pane.id, "mine", ";", "rename-session", "-t", "1", "chosen"]);
    call.release();
    shared.run("two");

    renamed.wait_row("the label", |row| row["name"] == "first-label");
    shared.wait_row("the label", |row| row["name"] == "second-label");
    assert_eq!(renamed.pane.format("#{session_name} #{window_name}"), "chosen mine");
    assert_eq!(shared.pane.format("#{session_name} #{automatic-rename}"), "2 1");
    renamed.quit();
    assert_eq!(renamed.pane.format("#{automatic-rename}"), "0");
}

#[test]
fn prose_or_a_failed_call_names_only_the_session_here_after_its_worktree() {
    let sandbox = Sandbox::new();
    sandbox.model().on_label("prose", Reply::text("Sure! How about fix-login?"));
    sandbox.model().on_label("fails", Reply::final_error());
    let git = "git init -q shop && cd shop && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a \
               && git worktree add -q -b docs/spec ../tree";
    sandbox.run(sandbox.command("sh").args(["-c", git]).current_dir(sandbox.path("home"))).success();

    for (prompt, folder, name) in [("prose", "tree", "Wrktree—shop—docs/spec"), ("fails", "shop", "shop")] {
        let pi = sandbox.pi().in_pane(&sandbox.tmux().window_in("0", &sandbox.folder(folder)));
        pi.run(prompt);
        wait_until("the name", || pi.pane.format("#{session_name}"), |now| now == name);
        // A task's window needs no label.
        let window = || pi.pane.format("#{?automatic-rename,automatic,#{window_name}}");
        wait_until("its window's name", window, |now| now == if folder == "tree" { "docs/spec" } else { "automatic" });
        assert_eq!(pi.row()["name"], Value::Null);
    }
}

#[test]
fn either_setting_turns_naming_off_and_set_up_tells_of_the_call() {
    let by_pi = Sandbox::new();
    by_pi.write(by_pi.agent_dir().join("settings.json"), r#"{"rex": {"autoName": false}}"#);
    let by_config = Sandbox::new();
    by_config.write(by_config.pictl_home().join("config.toml"), "naming.enabled = false");
    assert!(by_pi.pictl(["setup", "--no-service"]).success().stdout.contains("one more call to its model"));

    for sandbox in [by_pi, by_config] {
        let pi = sandbox.pi().with_clock().in_pane(&sandbox.tmux().window("0"));
        pi.run("hello");
        let_naming_run(&pi);
        assert_eq!(sandbox.model().labelled_tasks(), [""; 0]);
        assert_eq!(pi.pane.format("#{session_name}"), "0");
    }
}

const REX: &str = r#"echo "$*" >>"$HOME/rex.log"
[ ! -e "$HOME/rex.down" ] || { echo server unreachable >&2; exit 4; }
case "$1 $2" in
"window rename") [ ! -e "$HOME/rex.refuses" ] ;;
"__internal session-start") printf 'You are in Rex.\n\nUse rex session rename to name it.\n\nBe brief.\n' ;;
"whoami --json") echo '{"window_id": "window:a1", "session_id": "session:s", "block_id": "block:b1"}' ;;
"session inspect") echo '{"label": "shy-strait", "windows": [{"window_id": "window:b2"}, {"window_id": "window:a1", "label": "Window 629d2113"}]}' ;;
esac"#;

fn in_rex(sandbox: &Sandbox, variables: &str) -> Pane {
    sandbox.script("bin/rex", REX);
    let block = sandbox.terminal();
    block.run(&format!("export {variables}"));
    block
}

#[test]
fn rex_session_alone_gives_the_prompt_and_the_names_even_if_the_tabs_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.model().on_label("login", Reply::text("```\nfix-login\n```"));
    sandbox.write("home/rex.refuses", "");
    let pi = sandbox.pi().in_pane(&in_rex(&sandbox, "REX_SESSION=session:s"));

    pi.run("repair the login");

    let system = sandbox.model().wait_request("a turn", model::Request::is_agent_turn).texts("system").concat();
    assert!(system.contains("<rex>\nYou are in Rex.\n\nThe session and its tabs are named auto"), "{system}");
    assert!(system.contains("Be brief."), "{system}");
    assert!(!system.contains("rex session rename"), "{system}");
    let renames = "window rename -s session:s window:a1 fix-login\nsession rename session:s app\n";
    wait_until(
        "the renames",
        || fs::read_to_string(sandbox.path("home/rex.log")).unwrap(),
        |log| log.ends_with(renames),
    );
    assert_eq!(pi.row()["rex"], Value::Null);
}

#[test]
fn a_failing_rex_costs_a_warning_and_pi_rex_is_left_to_its_work() {
    let sandbox = Sandbox::new();
    let block = in_rex(&sandbox, "REX_SESSION=session:s REX_BLOCK=block:b1");
    let down = sandbox.write("home/rex.down", "");
    let pi = sandbox.pi().in_pane(&block);
    block.wait_screen("server unreachable");
    pi.run("hello");
    assert!(
        !sandbox
            .model()
            .wait_request("a turn", model::Request::is_agent_turn)
            .texts("system")
            .concat()
            .contains("<rex>")
    );
    // Naming runs `rex` too, and must be over before the log is removed.
    pi.wait_label();
    pi.quit();

    for file in [down, sandbox.path("home/rex.log")].iter() {
        fs::remove_file(file).unwrap();
    }
    sandbox.write("home/app/.pi/settings.json", r#"{"packages": ["../../packages/pi-rex"]}"#);
    for folder in
        [sandbox.agent_dir().join("extensions"), sandbox.path("home/app/.pi/extensions"), sandbox.path("home/packages")]
    {
        sandbox.write(folder.join("pi-rex/index.ts"), "export default () => {};");
        let pi = sandbox.pi().with_clock().args(["--approve"]).in_pane(&block);
        pi.run("hello");
        let_naming_run(&pi);
        assert_eq!(sandbox.model().labelled_tasks(), ["hello"], "only the first Pi's; {folder:?}");
        assert!(!sandbox.path("home/rex.log").exists());
        assert!(!sandbox.agent_dir().join("rex-resume/b1").exists());
        pi.quit();
        fs::remove_dir_all(folder.join("pi-rex")).unwrap();
    }
}
