//! The sidebar leaves every window as it would have been without it.

use super::*;
use crate::support::tmux::Client;

/// The layout, each pane's number and whether it is the active or the last one, and the zoom.
const SHAPE: &str = "#{window_layout} #{P:#{pane_index}/#{pane_id}/#{pane_active}/#{pane_last} }#{window_zoomed_flag}";

struct Desk {
    sandbox: Sandbox,
    tmux: Tmux,
    client: Client,
    /// The first pane of the window that the client shows, which has five of uneven sizes.
    home: Pane,
}

impl Desk {
    fn new(version: &str) -> Self {
        let sandbox = Sandbox::bare();
        put_on_path(&sandbox, version);
        sandbox.write(sandbox.pictl_home().join("config.toml"), "notify.on = []");
        let tmux = sandbox.tmux().using(version);
        let home = tmux.window("work");
        sandbox.pictl(["tmux", "--load"]).success();
        let client = tmux.attach("work");
        split_unevenly(&home);
        Self { sandbox, tmux, client, home }
    }

    fn toggle(&self) {
        self.client.terminal.press(&["C-b", "A"]);
    }

    fn sidebars(&self) -> Vec<String> {
        let is_sidebar = "#{m:*sidebar*,#{pane_start_command}}";
        self.tmux.run(["list-panes", "-aF", "#{pane_id}", "-f", is_sidebar]).lines().map(String::from).collect()
    }

    fn open(&self) -> Pane {
        self.toggle();
        let sidebar = wait_until("a sidebar", || self.sidebars(), |all| all.len() == 1).remove(0);
        let sidebar = self.tmux.pane(&sidebar);
        sidebar.wait_screen("Live");
        assert_eq!(sidebar.format("#{pane_left} #{pane_width} #{pane_active}"), "0 34 1");
        sidebar
    }
}

fn split_unevenly(pane: &Pane) {
    for split in [["-h", "-l", "47"], ["-v", "-l", "11"], ["-h", "-l", "13"]] {
        pane.tmux.run([&["split-window", "-t", &pane.format("#{window_id}")], &split[..]].concat());
    }
    // The newest pane is then not the last.
    pane.tmux.run(["split-window", "-dv", "-t", &pane.id]);
}

#[track_caller]
fn wait_shape(pane: &Pane, wanted: &str) {
    wait_until(wanted, || pane.format(SHAPE), |shape| shape == wanted);
}

#[track_caller]
fn wait_beside(sidebar: &Pane, pane: &Pane) {
    let wanted = format!("{} 0 34", pane.format("#{window_id}"));
    wait_until("the sidebar", || sidebar.format("#{window_id} #{pane_left} #{pane_width}"), |at| *at == wanted);
}

#[test]
fn however_it_ends_the_window_is_as_it_was_zoomed_or_not() {
    for &version in tmux_versions() {
        let desk = Desk::new(version);
        let endings: [&dyn Fn(&Pane); 4] =
            [&|_| desk.toggle(), &|sidebar| sidebar.press(&["C-c"]), &|sidebar| sidebar.kill(), &|sidebar| {
                signal(sidebar.format("#{pane_pid}").parse().unwrap(), Signal::KILL)
            }];
        for _zoomed in [false, true] {
            let before = desk.home.format(SHAPE);
            for end in endings {
                end(&desk.open());
                wait_until("it to end", || desk.sidebars(), Vec::is_empty);
                wait_shape(&desk.home, &before);
            }
            desk.tmux.run(["resize-pane", "-Z", "-t", "work:"]);
        }
        assert!(!desk.tmux.run(["show", "-w", "-t", &desk.home.id]).contains("pictl"));
    }
}

#[test]
fn a_resize_and_a_split_meanwhile_give_what_they_give_without_it() {
    for &version in tmux_versions() {
        let desk = Desk::new(version);
        let twin = desk.tmux.window("work");
        twin.resize(120, desk.home.format("#{window_height}").parse().unwrap());
        split_unevenly(&twin);
        let sizes = |pane: &Pane| pane.format("#{P:#{pane_left}+#{pane_width}x#{pane_height} }");

        let sidebar = desk.open();
        for pane in [&desk.home, &twin] {
            desk.tmux.run(["resize-window", "-t", &pane.id, "-x", "171", "-y", "50"]);
        }
        sidebar.kill();
        wait_until("the sizes of its twin", || sizes(&desk.home), |now| *now == sizes(&twin));

        desk.open();
        for pane in [&desk.home, &twin] {
            desk.tmux.run(["split-window", "-v", "-t", &pane.id]);
        }
        desk.toggle();
        wait_until("the sizes of its twin", || sizes(&desk.home), |now| *now == sizes(&twin));
    }
}

#[test]
fn it_follows_every_jump_and_is_never_opened_twice() {
    for &version in tmux_versions() {
        let desk = Desk::new(version);
        let there = desk.tmux.window("other");
        let _fake = desk.sandbox.fake().in_pane(&there).state("waiting/dialog").start();
        // A window gets the terminal's size when it is first shown.
        for session in ["other", "work"] {
            desk.tmux.run(["switch-client", "-c", &desk.client.name, "-t", session]);
        }
        split_unevenly(&there);
        desk.tmux.run(["resize-pane", "-Z", "-t", &there.id]);
        let before = [&desk.home, &there].map(|pane| pane.format(SHAPE));
        let worked_in = desk.client.pane_id();
        let sidebar = desk.open();

        desk.sandbox.pictl(["next", "--client", &desk.client.name]).success();
        wait_beside(&sidebar, &there);
        assert_eq!((desk.client.pane_id(), &desk.home.format(SHAPE)), (there.id.clone(), &before[0]));

        desk.sandbox.pictl(["back", "--client", &desk.client.name]).success();
        wait_beside(&sidebar, &desk.home);
        assert_eq!((desk.client.pane_id(), &there.format(SHAPE)), (worked_in, &before[1]));

        desk.tmux.run(["switch-client", "-c", &desk.client.name, "-t", "other"]);
        desk.toggle();
        wait_beside(&sidebar, &there);
        assert_eq!((desk.sidebars().len(), &desk.home.format(SHAPE)), (1, &before[0]));
        desk.toggle();
        wait_shape(&there, &before[1]);
    }
}

#[test]
fn it_keeps_no_window_alive() {
    for &version in tmux_versions() {
        let desk = Desk::new(version);
        let [brief, only] = ["work", "other"].map(|session| desk.tmux.window(session));
        desk.tmux.run(["select-window", "-t", &brief.id]);
        let sidebar = desk.open();

        brief.run("exit");
        wait_beside(&sidebar, &desk.home);
        assert_eq!(desk.home.format("#{session_windows}"), "1");

        desk.tmux.run(["switch-client", "-c", &desk.client.name, "-t", "other"]);
        desk.toggle();
        wait_beside(&sidebar, &only);
        only.kill();
        wait_until("its session to end", || desk.tmux.run(["list-sessions", "-F", "#S"]), |all| all == "work");
    }
}

#[test]
fn one_that_was_started_from_a_shell_follows_its_own_jumps_and_the_key_spares_its_pane() {
    let desk = Desk::new("tmux");
    let there = desk.tmux.window("work");
    let _fake = desk.sandbox.fake().in_pane(&there).start();
    desk.home.run("pictl sidebar --follow");
    desk.home.wait_screen("idle");

    desk.home.press(&["Enter"]);
    wait_until("it to follow", || there.format("#{window_panes}"), |count| count == "2");
    desk.home.press(&["C-c"]);
    desk.open();

    assert_eq!(there.format("#{window_panes}"), "3");
}
