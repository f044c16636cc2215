//! Which Pis are in the pane that their variables name.
//!
//! A headless Neovim stands in for a graphical editor: it has terminals of its own, and draws nothing in the pane.

use super::*;

fn variables_of(pane: &Pane) -> String {
    format!("TMUX={},{},0 TMUX_PANE={}", pane.tmux.socket.display(), pane.tmux.pid(), pane.id)
}

fn wait_ready(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    let are_ready = |rows: &Vec<Value>| rows.len() == count && rows.iter().all(|row| state(row) == "waiting/editor");
    wait_until("the Pis", || sandbox.rows(), are_ready)
}

#[test]
fn a_pi_that_only_inherited_a_pane_takes_neither_it_nor_its_name_nor_its_place_in_a_restore() {
    let sandbox = Sandbox::new();
    sandbox.model().on_label("mine", Reply::text("own-label"));
    sandbox.model().on_label("theirs", Reply::text("other-label"));
    let owner = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let terminal = sandbox.terminal();
    terminal.run(&format!("export {}", variables_of(&owner.pane)));
    let heir = sandbox.pi().in_pane(&terminal);

    owner.run("mine");
    wait_window_name(&owner.pane, "own-label");
    heir.run("theirs");
    heir.wait_label();
    assert_eq!(heir.row()["tmux"], Value::Null);
    sandbox.pictl(["rename", &heir.id(), "renamed"]).success();
    heir.run("again");
    let entries = sandbox.restore_entries();
    assert_eq!(entries.iter().find(|entry| entry["instance"] == heir.id()).unwrap()["tmux"], Value::Null);
    heir.quit();

    sandbox.wait_rows(1);
    assert_eq!(owner.pane.format("#{window_name} #{automatic-rename}"), "own-label 0");
}

#[test]
fn an_editor_that_draws_elsewhere_gives_its_pi_no_pane_though_it_is_the_shells_child() {
    let sandbox = Sandbox::new();
    sandbox.model();
    let editor = "nvim --clean --headless '+terminal pi'";

    for launch in [editor.to_owned(), format!("{editor} </dev/null &")] {
        sandbox.tmux().window("work").run(&launch);
    }

    for row in wait_ready(&sandbox, 2) {
        assert_eq!(row["tmux"], Value::Null);
    }
}

#[test]
fn a_headless_pi_that_only_inherited_a_pane_has_none() {
    let sandbox = Sandbox::new();
    let pane = sandbox.tmux().window("work");
    let tmux = format!("{},{},0", pane.tmux.socket.display(), pane.tmux.pid());

    let pi = sandbox.pi().env("TMUX", tmux).env("TMUX_PANE", &pane.id).rpc();

    assert_eq!(sandbox.wait_state(pi.pid(), "waiting/editor")["tmux"], Value::Null);
}

#[test]
fn a_pi_in_neovims_terminal_has_the_pane_its_name_and_its_place_also_while_neovim_is_suspended() {
    let sandbox = Sandbox::new();
    sandbox.model().on_label("login", Reply::text("fix-login"));
    let pane = sandbox.tmux().window("work");
    pane.run("nvim --clean '+terminal pi'");
    let id = wait_ready(&sandbox, 1)[0]["id"].as_str().unwrap().to_owned();

    sandbox.pictl(["send", &id, "--wait", "repair the login"]).success();

    wait_window_name(&pane, "fix-login");
    assert_eq!(wait_placed_entry(&sandbox)["tmux"]["pane"], pane.id);
    pane.press(&["C-z"]);
    pane.wait_screen("Stopped");
    sandbox.expire_last_poll();
    assert_eq!(sandbox.rows()[0]["tmux"]["pane"], pane.id);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's setsid and script")]
fn a_sandbox_keeps_the_pane_with_a_session_a_parent_or_a_terminal_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.model();
    // As `bwrap --new-session` does; away from the shell; and as `sudo` does.
    let launches = ["setsid --wait pi", "setsid --fork pi; sleep 600", "script -qc pi /dev/null"];

    for launch in launches {
        let pane = sandbox.tmux().window("work");
        pane.run(launch);
        sandbox.wait_row(launch, |row| row["tmux"]["pane"] == pane.id && state(row) == "waiting/editor");
    }
}

/// A script stands in for docker. Like it, it takes the pane's keys, and is no ancestor of what it shows.
#[test]
#[cfg_attr(
    any(not(target_os = "linux"), feature = "portable-processes"),
    ignore = "needs /proc, where a script has its own name"
)]
fn a_container_that_the_pane_shows_keeps_it() {
    let sandbox = Sandbox::new();
    sandbox.script("bin/docker", "stty raw; echo attached; sleep 600");
    let pane = sandbox.tmux().window("work");
    pane.run("docker run -it");
    pane.wait_screen("attached");
    let container = sandbox.terminal();
    container.run(&format!("export {}", variables_of(&pane)));

    let pi = sandbox.pi().in_pane(&container);

    pi.wait_row("its pane", |row| row["tmux"]["pane"] == pane.id);
}

#[test]
fn a_pi_with_another_panes_variables_is_found_in_its_own() {
    let sandbox = Sandbox::bare();
    let [claimed, own] = [(); 2].map(|()| sandbox.tmux().window("work"));
    let claim = json!({"socket": own.tmux.socket, "server_pid": own.tmux.pid(), "pane": claimed.id});

    let fake = sandbox.fake().in_pane(&own).with(json!({"tmux": claim})).start();

    assert_eq!(fake.wait_state("waiting/editor")["tmux"]["pane"], own.id);
}
