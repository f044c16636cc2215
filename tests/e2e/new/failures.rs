//! A start that fails says why, and is undone.

use super::*;

/// A stand-in for a Pi that hangs as it starts.
pub struct StuckPi {
    pid_file: PathBuf,
}

impl StuckPi {
    pub fn install(sandbox: &Sandbox) -> Self {
        let pid_file = sandbox.path("scratch/pi.pid");
        sandbox.script("bin/pi", &format!("echo stuck here; echo $$ > {}; exec sleep 600", pid_file.display()));
        Self { pid_file }
    }

    /// Returns its pid.
    pub fn wait_started(&self) -> u32 {
        let read_pid = || fs::read_to_string(&self.pid_file).unwrap_or_default().trim().parse::<u32>();
        let pid = eventually("the stand-in", read_pid);
        fs::remove_file(&self.pid_file).unwrap();
        pid
    }
}

#[test]
fn a_pi_that_exits_has_its_own_words_shown() {
    let sandbox = sandbox();
    let failed = sandbox.pictl(["new", "work", "--", "--zeppelin"]);
    assert!(failed.code == 1 && failed.stderr.ends_with("Unknown option: --zeppelin\n"), "{failed:?}");
    assert_nothing_left(&sandbox);
    assert_refused(&sandbox, &["-C", "nowhere"], "there is no folder nowhere");
    assert_refused(&sandbox, &["--", "--no-extensions"], "Pi needs pictl's extension");
    assert_refused(&sandbox, &["--", "--resume"], "run: pictl resume");
    assert_eq!(sandbox.pictl(["new", " "]).code, 2);
    assert!(sandbox.pictl(["new", "--", "- fix this"]).stderr.contains("on standard input"));
    assert_eq!(sandbox.pictl(["new", "--base", "main"]).code, 2);

    let mut too_long = sandbox.spawn(sandbox.command("pictl").arg("new"));
    too_long.write("x".repeat(1024 * 1024 + 1));
    assert!(too_long.finish().stderr.contains("over 1 MiB"));
}

#[test]
fn a_pi_without_a_model_does_not_count_as_started() {
    let sandbox = sandbox();
    fs::remove_file(sandbox.agent_dir().join("models.json")).unwrap();
    assert_refused(&sandbox, &["work"], "/login");

    // Pi's refusal of the prompt is the one error that is expected.
    let log = sandbox.pictl_home().join("state/extension.log");
    assert!(fs::read_to_string(&log).unwrap().lines().all(|line| line.contains("send_user_message")));
    fs::remove_file(log).unwrap();
}

#[test]
fn a_missing_extension_is_named() {
    let sandbox = with_plain_shell(Sandbox::bare());
    assert_refused(&sandbox, &["work"], "run: pictl setup");
}

#[test]
fn a_pi_that_never_reports_is_ended_by_the_deadline_or_by_ctrl_c() {
    let sandbox = sandbox();
    let stuck = StuckPi::install(&sandbox);
    let clock = sandbox.client_clock();
    let start = || (sandbox.spawn(sandbox.command("pictl").args(["new", "work"])), stuck.wait_started());

    let (mut cancelled, pid) = start();
    signal(cancelled.pid(), Signal::INT);
    assert!(cancelled.finish().stderr.contains("cancelled"));
    assert!(!is_alive(pid));
    assert_nothing_left(&sandbox);

    let (mut timed_out, pid) = start();
    let has_exited_later = || {
        clock.advance(seconds(10));
        timed_out.has_exited()
    };
    wait_until("it to give up", has_exited_later, |&has_exited| has_exited);
    let output = timed_out.finish();
    assert!(output.code == 124 && output.stderr.contains("stuck here"), "{output:?}");
    wait_gone(pid);
    assert_nothing_left(&sandbox);
}

#[test]
fn the_file_of_a_killed_start_is_removed_by_a_later_one_and_that_of_a_waiting_one_is_not() {
    let sandbox = sandbox();
    let stuck = StuckPi::install(&sandbox);
    let start = || {
        let mut process = sandbox.spawn(sandbox.command("pictl").arg("new"));
        process.close_input();
        stuck.wait_started();
        process
    };
    let (mut killed, _waiting) = (start(), start());
    signal(killed.pid(), Signal::KILL);
    killed.finish();
    let before = requests(&sandbox);
    assert_eq!(before.len(), 2);
    before.iter().for_each(|file| backdate(file, seconds(120)));

    let _later = start();

    assert_eq!(before.iter().filter(|file| file.exists()).count(), 1);
}
