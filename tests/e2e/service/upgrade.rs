//! Old and new releases together. The old one is this one with its version number changed.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn the_older_part_is_named_and_set_up_replaces_it() {
    let sandbox = Sandbox::bare();
    let old = install_copy(&sandbox, &sandbox.path("v1"), "0.0.9");
    install_copy(&sandbox, &sandbox.path("v2"), pictl_protocol::VERSION);
    let current = sandbox.path("current");
    symlink("v1", &current).unwrap();
    let run = |program: &Path, args: &[&str]| sandbox.run(sandbox.command(program).args(args)).success();
    let pictl = |args: &[&str]| run(&current.join("pictl"), args);
    pictl(&["setup", "--no-service"]);
    let unit = pictl(&["service", "print"]).stdout;
    assert!(unit.contains("current/pid"), "{unit}");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    assert_eq!(pictl(&["ls"]).stderr, "");

    fs::remove_file(&current).unwrap();
    symlink("v2", &current).unwrap();
    let warnings = pictl(&["ls"]).stderr;
    assert!(warnings.contains("the daemon (0.0.9) is older") && warnings.contains("extension is older"), "{warnings}");
    assert!(pictl(&["setup", "--no-service"]).stdout.contains("Replaced the daemon of version 0.0.9"));
    assert!(run(&old, &["ls"]).stderr.contains("this pictl (0.0.9) is older"));
    pictl(&["send", &pi.id(), "to the old extension", "--wait"]);

    run(&old, &["daemon", "restart"]);
    fs::remove_dir_all(sandbox.path("v1")).unwrap();
    pictl(&["daemon", "restart"]);
    pi.reload();
    assert_eq!((pictl(&["ls"]).stderr, pictl(&["service", "print"]).stdout), (String::new(), unit));
    sandbox.kill_daemon();
    sandbox.daemon_pid();
}
