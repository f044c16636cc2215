//! Resuming in a block of Rex. A pane that has Rex's variable, and none of tmux's, stands in for the block.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::{SHELLS, assert_is_an_ordinary_job, use_shell};
use crate::support::*;

/// A block whose Pi has answered one prompt.
struct Block<'a> {
    sandbox: &'a Sandbox,
    pane: Pane,
    session: Value,
    record: PathBuf,
    pid: u32,
}

impl<'a> Block<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        let pane = sandbox.terminal();
        pane.run("export REX_BLOCK=block:b1");
        let pi = sandbox.pi().args(["--tools", "read"]).in_pane(&pane);
        let session = pi.run("hello")["session_file"].take();
        pi.wait_label();
        for shell in SHELLS {
            let hook = if shell == "fish" {
                "pictl hook fish | source".into()
            } else {
                format!("eval \"$(pictl hook {shell})\"")
            };
            use_shell(sandbox, shell, &hook);
        }
        Self { sandbox, pane, session, record: sandbox.agent_dir().join("rex-resume/b1"), pid: pi.pid }
    }

    /// Ends the Pi as a restart of Rex does.
    fn stop(&self) {
        wait_until("the record", || self.record.exists(), |exists| *exists);
        signal(self.pid, Signal::HUP);
        wait_gone(self.pid);
        // macOS tells a shell's start only to the second.
        backdate(&self.record, Duration::from_secs(60));
    }

    /// Makes `command` the first process of `pane`, with the block's variable.
    fn start(&self, pane: &Pane, command: &str) {
        let command = format!("exec env -u TMUX -u TMUX_PANE REX_BLOCK=block:b1 {command}");
        self.sandbox.tmux_at("terminals.sock").run(["respawn-pane", "-k", "-t", &pane.id, &command]);
    }

    fn wait_resumed(&mut self) {
        let row = self.sandbox.wait_row("the Pi", |row| row["session_file"] == self.session && row["pid"] != self.pid);
        self.pid = row["pid"].as_u64().unwrap() as u32;
        self.pane.wait_screen("/100k");
    }

    fn quit(&self) {
        self.pane.run("/quit");
        wait_gone(self.pid);
    }
}

/// A Pi would not answer this as a shell does.
fn assert_hook_did_nothing(pane: &Pane) {
    pane.run("echo 'a' shell");
    pane.wait_screen_that("only a shell", |screen| screen.contains("a shell") && !screen.contains("pictl"));
}

#[test]
fn rex_block_alone_gives_a_place_and_a_record_from_which_each_shell_resumes_by_itself() {
    let sandbox = Sandbox::new();
    let mut block = Block::new(&sandbox);
    assert!(sandbox.pictl(["ls"]).success().stdout.contains("rex block:b1"));
    let published =
        format!("{}\npi\n--session\n{}\n", sandbox.folder("app").display(), block.session.as_str().unwrap());
    assert_eq!(fs::read_to_string(&block.record).unwrap(), published);

    // pi-rex's hook for fish runs at the first prompt, which may be after ours.
    let second = sandbox.path("second");
    let theirs = format!(
        "function theirs --on-event fish_prompt; functions -e theirs; test -f {}; and touch {}; end",
        block.record.display(),
        second.display()
    );
    use_shell(&sandbox, "fish", &format!("pictl hook fish | source\n{theirs}"));
    for shell in SHELLS {
        block.stop();
        block.start(&block.pane, shell);
        block.wait_resumed();
        assert_is_an_ordinary_job(&sandbox, &block.pane, block.pid);
        assert!(sandbox.restore_entries()[0].to_string().contains("--tools"), "{shell}");
    }
    assert!(!second.exists());
    block.stop();
    block.pane.run("echo left: (count $PICTL_RESTORED)");
    block.pane.wait_screen("left: 0");

    // With the published record alone, the conversation returns.
    fs::remove_dir_all(sandbox.pictl_home().join("state/restore")).unwrap();
    block.start(&block.pane, "fish");
    block.wait_resumed();
    block.quit();
    assert!(!block.record.exists());
    block.pane.run("echo 'still' here");
    block.pane.wait_screen("still here");
}

#[test]
fn no_hook_starts_a_pi_that_runs_or_that_another_resumes() {
    let sandbox = Sandbox::new();
    let mut block = Block::new(&sandbox);

    // An editor that was opened from the block hands the variable to its own terminals.
    let other = sandbox.terminal();
    backdate(&block.record, Duration::from_secs(60));
    let entries = sandbox.pictl_home().join("state/restore");
    fs::rename(&entries, sandbox.path("entries")).unwrap();
    block.start(&other, "zsh");
    assert_hook_did_nothing(&other);
    block.stop();
    let _ = fs::remove_dir_all(&entries);
    fs::rename(sandbox.path("entries"), &entries).unwrap();

    for shell in SHELLS {
        block.start(&block.pane, &format!("OSC7577_TOKEN=from-a-rex-that-resumes-programs {shell}"));
        assert_hook_did_nothing(&block.pane);
        block.start(&block.pane, "bash --norc");
        block.pane.run(shell);
        assert_hook_did_nothing(&block.pane);
    }

    // pi-rex's hook takes the record in a start-up file. Its Pi may be quit, or killed, before the first prompt.
    let hook = format!("rm {}; pi --session {}; clear", block.record.display(), block.session);
    sandbox.write("home/.bashrc", format!("eval \"$(pictl hook bash)\"\n{hook}"));
    block.start(&block.pane, "bash");
    block.wait_resumed();
    wait_until("its record", || block.record.exists(), |exists| *exists);
    signal(block.pid, Signal::TERM);
    wait_gone(block.pid);
    assert_hook_did_nothing(&block.pane);

    block.start(&block.pane, "bash");
    block.wait_resumed();
    wait_until("its record", || block.record.exists(), |exists| *exists);
    block.quit();
    assert!(!block.record.exists());
    assert_hook_did_nothing(&block.pane);
}
