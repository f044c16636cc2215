//! The launchd agent. `launchctl` is a stand-in, on a Mac too, where the real one is the user's own.

use std::os::unix::fs::symlink;

use super::*;

struct Mac {
    sandbox: Sandbox,
    programs: PathBuf,
}

impl Mac {
    fn new() -> Self {
        let sandbox = Sandbox::bare();
        let launchctl = sandbox.path("bin/launchctl");
        let _ = fs::remove_file(&launchctl);
        symlink(fixture("launchctl.sh"), launchctl).unwrap();
        Self { programs: sandbox.copy_programs("programs"), sandbox }
    }

    fn pictl(&self, args: &[&str]) -> Output {
        let mut pictl = self.sandbox.command(self.programs.join("pictl"));
        self.sandbox.run(pictl.args(args).env("PICTL_TEST_LAUNCHD", "1"))
    }

    /// A file of the stand-in's state; empty if there is none.
    fn state(&self, name: &str) -> String {
        fs::read_to_string(self.sandbox.path("home/launchd").join(name)).unwrap_or_default().trim().into()
    }

    #[track_caller]
    fn assert_runs_the_daemon(&self) {
        let daemon = self.sandbox.daemon_pid().to_string();
        wait_until("the job to be the daemon", || self.state("pid"), |job| *job == daemon);
    }

    /// Starts the job as launchd does by itself, and returns how it exits.
    fn exit_of_a_respawn(&self) -> String {
        self.sandbox.run(self.sandbox.command("launchctl").args(["kickstart", "gui/0/pictl"])).success();
        self.wait_exit()
    }

    fn wait_exit(&self) -> String {
        wait_until("the job to exit", || self.state("exit"), |code| !code.is_empty())
    }
}

#[test]
fn the_agent_is_installed_replaced_stopped_and_removed() {
    let mac = Mac::new();
    let plist = mac.sandbox.path("home/Library/LaunchAgents/pictl.plist");
    mac.sandbox.write("home/launchd/disabled", "");
    mac.pictl(&["ls"]).success();

    assert!(mac.pictl(&["setup"]).success().stdout.contains("Installed and started the launchd service"));
    mac.assert_runs_the_daemon();
    assert_eq!(mac.pictl(&["service", "status", "--json"]).json()["running"], true);
    assert!(mac.pictl(&["setup"]).success().stdout.contains("pictl.plist is up to date"));

    // The first `bootstrap` after the `bootout` fails.
    fs::write(&plist, fs::read_to_string(&plist).unwrap() + "<!-- of an older release -->").unwrap();
    mac.pictl(&["service", "install"]).success();
    mac.assert_runs_the_daemon();
    assert!(mac.state("commands").contains("bootout\nenable\nbootstrap\nbootstrap"), "{}", mac.state("commands"));

    mac.pictl(&["daemon", "stop"]).success();
    assert_eq!(mac.wait_exit(), "0");
    assert_eq!(mac.exit_of_a_respawn(), "0");
    assert!(!mac.sandbox.daemon_listens());
    mac.pictl(&["ls"]).success();
    mac.assert_runs_the_daemon();

    mac.pictl(&["setup", "--remove"]).success();
    assert!(!mac.sandbox.daemon_listens());
    assert!(!plist.exists());
    assert_eq!(mac.state("loaded"), "");
}

#[test]
fn a_job_that_dies_is_reported_with_its_log_and_pictl_works_without_it() {
    let mac = Mac::new();
    // This daemon lacks something only in the empty environment of a job.
    let daemon = program("pid");
    let body =
        format!("[ -n \"$LANG\" ] && exec {} \"$@\"\necho 'dyld: Library not loaded' >&2\nexit 1", daemon.display());
    mac.sandbox.script("programs/pid", &body);

    let setup = mac.pictl(&["setup"]).success();
    assert!(!setup.stdout.contains("started"), "{setup:?}");
    for part in ["did not come up", "state/pid.log", "dyld: Library not loaded", "starts when it is needed"] {
        assert!(setup.stderr.contains(part), "{setup:?}");
    }
    assert_eq!(mac.pictl(&["ls", "--json"]).success().json(), json!([]));
    assert!(mac.pictl(&["doctor"]).stdout.contains("state/pid.log"));

    // A job that failed beside this daemon would be started again every ten seconds.
    mac.sandbox.script("programs/pid", &format!("exec {} \"$@\"", daemon.display()));
    assert_eq!(mac.exit_of_a_respawn(), "0");
}

#[test]
fn a_launchctl_that_blocks_only_delays_the_start() {
    let mac = Mac::new();
    mac.pictl(&["service", "install"]).success();
    mac.pictl(&["daemon", "stop"]).success();
    mac.sandbox.write("home/launchd/blocks", "");

    assert_eq!(mac.pictl(&["ls", "--json"]).success().json(), json!([]));
}
