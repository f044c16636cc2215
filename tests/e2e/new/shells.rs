//! The user's own shell and tmux.conf.

use super::prompts::AWKWARD;
use super::*;
use crate::restore::{SHELLS, shut_down, use_shell};

#[test]
fn a_slow_shell_that_drains_its_input_gives_pi_its_environment_and_never_sees_the_prompt() {
    for shell in SHELLS {
        let sandbox = sandbox();
        let drain =
            sandbox.script("drain", "old=$(stty -g); stty -icanon min 0 time 30; cat >/dev/null; stty \"$old\"");
        let slow_start = if shell == "bash" { "read -r -s -t 3 -N 9999" } else { drain.to_str().unwrap() };
        use_shell(&sandbox, shell, &format!("{slow_start}\nexport FROM_RC={shell}\n"));
        sandbox.model().on("zeppelin", [Reply::bash("echo $FROM_RC"), Reply::text("seen")]);

        let row = new(&sandbox, &[AWKWARD]);

        wait_finished(&sandbox, &row);
        let turn = sandbox.model().last_turn();
        assert_eq!((turn.texts("user"), turn.texts("tool")[0].trim()), (vec![AWKWARD.into()], shell));
        let pane = pane_of(&sandbox, &row);
        pane.run("/quit");
        sandbox.wait_rows(0);
        wait_gone(row["pid"].as_u64().unwrap() as u32);
        pane.run("clear; history | cat; echo 'shell' here");
        assert!(!pane.wait_screen("shell here").contains("zeppelin"), "{shell}");
    }
}

#[test]
fn a_tmux_conf_with_its_own_sessions_numbers_and_mistakes_is_obeyed() {
    let sandbox = sandbox();
    let settings = "set -g default-command 'exec bash --noprofile --norc'\n\
        set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on\nset -g remain-on-exit on\n\
        run-shell 'sleep 3'\nnew-session -d -s mine\nset destroy-unattached off\nset -g destroy-unattached on\nset -g no-such-option on\n";
    sandbox.write("home/.tmux.conf", settings);

    let first = new(&sandbox, &["one"]);
    let second = new(&sandbox, &["two"]);
    assert_eq!(sandbox.pictl(["new", "three", "--", "--zeppelin"]).code, 1);

    assert_eq!(wait_finished(&sandbox, &first)["detail"], "echo: one");
    assert_eq!(wait_finished(&sandbox, &second)["detail"], "echo: two");
    assert_eq!(sandbox.tmux().run(["list-panes", "-aF", "#S:#I.#P"]), "app:1.1\napp:2.1\nmine:1.1");
}

#[test]
fn after_a_reboot_the_shell_hook_leaves_the_new_pane_alone_though_an_old_pi_had_its_place() {
    let sandbox = sandbox();
    use_shell(&sandbox, "bash", r#"eval "$(pictl hook bash)""#);
    let old = wait_finished(&sandbox, &new(&sandbox, &["old"]));
    wait_until("its entry", || sandbox.restore_entries(), |all| all.iter().any(|entry| entry["tmux"].is_object()));
    shut_down(&sandbox, &sandbox.tmux(), &[]);
    wait_gone(old["pid"].as_u64().unwrap() as u32);

    let row = wait_finished(&sandbox, &new(&sandbox, &["new"]));

    assert_eq!((&row["tmux"]["session"], &row["tmux"]["window_index"]), (&json!("app"), &json!(0)));
    assert_ne!(row["session_file"], old["session_file"]);
    assert_eq!(prompts_run(&sandbox), ["old", "new"]);
    assert!(!sandbox.tmux().run(["show-environment", "-t", "app"]).contains("PICTL_NEW_PANE"));
}

#[test]
fn the_oldest_and_the_latest_tmux_get_a_session_and_a_window() {
    for &program in tmux_versions() {
        let sandbox = sandbox();
        std::os::unix::fs::symlink(sandbox::tools().join(program), sandbox.path("bin/tmux")).unwrap();
        let indexes = [(); 2].map(|()| new(&sandbox, &[])["tmux"]["window_index"].clone());
        assert_eq!(indexes, [0, 1], "{program}");
    }
}

#[test]
fn a_shell_that_exits_or_has_no_pi_is_reported() {
    let sandbox = sandbox();
    use_shell(&sandbox, "bash", "PROMPT_COMMAND='PATH=/usr/bin'");
    assert_refused(&sandbox, &["work"], "cannot run pi");
    use_shell(&sandbox, "bash", "read -t 1; exit");
    assert_refused(&sandbox, &["work"], "shell did not start Pi");
}
