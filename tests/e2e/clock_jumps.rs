//! A long pause, or a wall clock that is set, loses nothing.

use crate::support::*;

const HOUR: i64 = 3600;

/// A profile's owner and one of its windows, each with a conversation, and a subscriber that watches them.
struct TwoPis {
    sandbox: Sandbox,
    owner: Pi,
    window: Pi,
    changes: Socket,
}

impl TwoPis {
    fn start() -> Self {
        let sandbox = Sandbox::new();
        sandbox.pictl(["profile", "create", "work"]).success();
        let start = |connect: &str| {
            let pane = sandbox.tmux().window("work");
            // With job control, the shell would take the terminal from a Pi that is stopped.
            pane.run("set +m");
            let pi =
                sandbox.pi().with_clock().args(["--pictl-profile", "work", "--pictl-connect", connect]).in_pane(&pane);
            pi.wait_record("its role", |record| record["profile"].is_object());
            pi.run("hello");
            pi.wait_label();
            pi
        };
        let owner = start("off");
        let window = start("join");
        wait_until(
            "no pending mail",
            || sandbox.pictl(["profile", "ls", "--json"]).json(),
            |all| all[0]["pending"] == 0,
        );
        let mut changes = sandbox.connect();
        changes.subscribe();
        Self { sandbox, owner, window, changes }
    }

    fn pis(&self) -> [&Pi; 2] {
        [&self.owner, &self.window]
    }

    /// Lets time pass for all three programs. A list makes the daemon look at the heartbeats.
    fn pass_seconds(&self, count: u64) {
        for _ in 0..count {
            for pi in self.pis() {
                pi.clock().advance(seconds(1));
            }
            self.sandbox.daemon_clock().advance(seconds(1));
            self.sandbox.rows();
        }
    }

    /// The Pis notice a moment after the daemon, and so beat once more by the old time.
    fn shift_wall_clocks(&self, seconds: i64) {
        self.sandbox.daemon_clock().shift_wall(seconds);
        self.pass_seconds(2);
        for pi in self.pis() {
            pi.clock().shift_wall(seconds);
        }
    }

    /// What `pictl ls` shows after the mark.
    fn age_of(&self, pi: &Pi) -> String {
        let table = self.sandbox.pictl(["ls"]).success().stdout;
        let line = table.lines().find(|line| line.contains(&pi.id()[..6])).unwrap();
        line.split_whitespace().nth(1).unwrap_or_else(|| panic!("{table}")).into()
    }

    #[track_caller]
    fn assert_nothing_is_lost(&mut self) {
        let ids = self.pis().map(|pi| json!(pi.id()));
        for change in self.changes.changes_so_far() {
            assert_eq!(change["removed"], json!([]));
            for row in change["updated"].as_array().unwrap() {
                assert!(ids.contains(&row["id"]), "{row:#}");
                assert_ne!(row["status"], "unknown", "{row:#}");
            }
        }
        assert_eq!(self.sandbox.rows().len(), 2);

        let entries = self.sandbox.restore_entries();
        assert_eq!(entries.iter().map(|entry| entry["instance"].clone()).collect::<Vec<_>>(), ids);
        assert!(entries.iter().all(|entry| entry["state"] == "live"), "{entries:#?}");

        assert_eq!(self.sandbox.pictl(["handoffs", "--json"]).json(), json!([]));
        let profiles = self.sandbox.pictl(["profile", "ls", "--json"]).json();
        assert_eq!(profiles[0]["owner"], ids[0], "{profiles:#}");
    }

    fn assert_the_window_can_complete(&self) {
        self.window.submit("/complete");
        let handoffs = || self.sandbox.pictl(["handoffs", "--json"]).json();
        let delivered = wait_until("the handoff", handoffs, |all| all[0]["delivered"] == true);
        assert_eq!(delivered.as_array().unwrap().len(), 1);
        assert_eq!(delivered[0]["outcome"], "completed");
    }
}

#[test]
fn a_pause_of_daemon_and_pis_loses_no_row_entry_or_window() {
    let mut two = TwoPis::start();
    let daemon = two.sandbox.pause_daemon();
    for pi in two.pis() {
        signal(pi.pid, Signal::STOP);
    }

    // The daemon goes on first. A program that is stopped cannot be told the time, so each hears it as it goes on.
    drop(daemon);
    two.sandbox.daemon_clock().jump(seconds(20));
    for pi in two.pis() {
        pi.wait_state("stopped/suspended");
    }
    two.assert_nothing_is_lost();
    for pi in two.pis() {
        signal(pi.pid, Signal::CONT);
        pi.clock().jump(seconds(20));
    }

    // This is longer than the fresh time that a record is given after a pause.
    two.pass_seconds(20);
    assert!(two.sandbox.rows().iter().all(|row| state(row) == "finished"));
    two.assert_nothing_is_lost();
    two.assert_the_window_can_complete();
}

#[test]
fn a_wall_clock_set_an_hour_each_way_loses_nothing_and_makes_no_age_negative() {
    let mut two = TwoPis::start();

    two.shift_wall_clocks(HOUR);
    two.window.run("an hour ahead");
    two.pass_seconds(20);
    two.assert_nothing_is_lost();

    // All clocks now agree with that of `pictl`, by which the window's last run ends in an hour.
    two.shift_wall_clocks(-HOUR);
    two.pass_seconds(20);
    two.assert_nothing_is_lost();
    assert!(two.window.row()["status_since"].as_u64().unwrap() > fake::now_ms());
    assert_eq!(two.age_of(&two.window), "0s");

    two.shift_wall_clocks(-HOUR);
    two.window.run("an hour behind");
    two.pass_seconds(20);
    two.assert_nothing_is_lost();
    assert_eq!(two.age_of(&two.window), "1h");

    two.shift_wall_clocks(HOUR);
    two.pass_seconds(20);
    two.assert_nothing_is_lost();
    two.assert_the_window_can_complete();
}
