//! Restoring into the tmux that people have: with continuum, renumbered windows, odd names and busy prompts.

use std::fs;

use super::{entry_files, row_of, shut_down, start_and_prompt, use_shell, wait_entry, write_entry};
use crate::support::*;

fn add_to_config(sandbox: &Sandbox, lines: &str) {
    let config = fs::read_to_string(sandbox.path("home/.tmux.conf")).unwrap();
    sandbox.write("home/.tmux.conf", config + lines);
}

#[test]
fn with_continuum_each_pi_gets_its_own_window_of_a_layout_that_was_saved_before_a_renumbering() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let spare = tmux.window("work");
    tmux.run(["set", "-g", "renumber-windows", "on"]);
    let plugin = sandbox.write("plugin.conf", sandbox.pictl(["tmux"]).success().stdout);
    tmux.run(["source-file", plugin.to_str().unwrap()]);
    let pis = ["cart", "login"].map(|name| {
        let pane = tmux.window("work");
        tmux.run(["rename-window", "-t", &pane.id, name]);
        start_and_prompt(&sandbox, &pane, &[])
    });
    tmux.save_layout();
    spare.kill();
    // No list is asked for, which would make the daemon look.
    for (index, (pi, _)) in pis.iter().enumerate() {
        wait_until("the new number", || wait_entry(&sandbox, pi), |entry| entry["tmux"]["window_index"] == index);
    }
    let mut pids = pis.each_ref().map(|(pi, _)| pi.pid);

    for hook in ["", "eval \"$(pictl hook bash)\""] {
        shut_down(&sandbox, &tmux, &[]);
        pids.into_iter().for_each(wait_gone);
        use_shell(&sandbox, "bash", hook);
        add_to_config(&sandbox, &sandbox.continuum_config());

        sandbox.pictl(["restore"]).success();

        tmux.wait_layout_restored();
        let rows = pis.each_ref().map(|(_, entry)| row_of(&sandbox, entry));
        assert_eq!(rows.each_ref().map(|row| &row["tmux"]["window"]), ["cart", "login"], "{hook}");
        assert_eq!(tmux.run(["list-panes", "-a"]).lines().count(), 3, "{hook}");
        pids = rows.map(|row| row["pid"].as_u64().unwrap() as u32);
    }
}

#[test]
fn the_hook_waits_for_continuum_to_replace_the_first_pane() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &[]);
    tmux.save_layout();
    shut_down(&sandbox, &tmux, &[&pi]);
    use_shell(&sandbox, "zsh", "eval \"$(pictl hook zsh)\"");
    add_to_config(&sandbox, &sandbox.continuum_config());

    let placeholder = tmux.run(["new-session", "-dP", "-s", "work", "-F", "#{pane_id}"]);

    tmux.wait_layout_restored();
    assert_ne!(row_of(&sandbox, &entry)["tmux"]["pane"], placeholder);
}

#[test]
fn after_a_slow_continuum_no_extra_pane_is_opened_while_the_shell_hook_runs() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &[]);
    tmux.save_layout();
    shut_down(&sandbox, &tmux, &[&pi]);
    use_shell(&sandbox, "bash", "eval \"$(pictl hook bash)\"");
    // The shell must be over 15 seconds old. Its age comes from the kernel, so no test clock can move it.
    add_to_config(&sandbox, &(sandbox.continuum_config() + "set -g @stand-in-seconds 14\n"));

    sandbox.pictl(["restore"]).success();

    let pane = row_of(&sandbox, &entry)["tmux"]["pane"].clone();
    assert_eq!(tmux.run(["list-panes", "-aF", "#{pane_id}"]), pane);
}

#[test]
fn odd_session_and_window_names_come_back_as_they_were_on_each_tmux() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        use_shell(&sandbox, "bash", "");
        std::os::unix::fs::symlink(sandbox::tools().join(version), sandbox.path("bin/tmux")).unwrap();
        // Only the places matter here.
        sandbox.script("bin/pi", "exit 1");
        let tmux = sandbox.tmux().using(version);
        let pane = tmux.window("work");
        let name = "a\\b $x\t##(touch ran) =é";
        tmux.run(["rename-session", "-t", &pane.id, name, ";", "rename-window", "-t", &pane.id, name]);
        let shown = [pane.format("#{session_name}"), pane.format("#{window_name}")];
        tmux.kill();
        for window in 0..2 {
            write_entry(&sandbox, window, json!({"tmux": {"session": shown[0], "window": shown[1]}}));
        }

        sandbox.pictl(["restore"]);

        let windows = tmux.run(["list-windows", "-aF", "#{session_name}|#{window_name}"]);
        assert_eq!(windows.lines().collect::<Vec<_>>(), [shown.join("|"), shown.join("|")], "{version}");
        assert_eq!(entry_files(&sandbox).len(), 2);
    }
}

#[test]
fn a_recreated_pane_is_used_though_its_shell_is_slow_keeps_a_helper_or_starts_another() {
    assert_recreated_pane_is_used(&[("bash", "sleep 2"), ("zsh", "sleep 900 &!\nbindkey -v"), ("bash", "zsh -f")]);
}

#[test]
#[cfg_attr(
    any(not(target_os = "linux"), feature = "portable-processes"),
    ignore = "needs /proc, to see that the helper does not read the keyboard"
)]
fn a_recreated_pane_is_used_though_a_helper_shares_its_shells_process_group() {
    assert_recreated_pane_is_used(&[("bash", "sleep 900 &")]);
}

fn assert_recreated_pane_is_used(shells: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    sandbox.model();
    for &(shell, rc) in shells {
        let entry = write_entry(&sandbox, 0, json!({}));
        use_shell(&sandbox, shell, rc);
        let pane = tmux.run(["new-session", "-dP", "-s", "work", "-F", "#{pane_id}"]);
        tmux.run(["copy-mode", "-t", &pane]);

        sandbox.pictl(["restore"]).success();

        let row = row_of(&sandbox, &entry);
        assert_eq!(row["tmux"]["pane"], pane, "{rc}");
        tmux.kill();
        wait_gone(row["pid"].as_u64().unwrap() as u32);
        entry_files(&sandbox).iter().for_each(|file| fs::remove_file(file).unwrap());
    }
}
