//! Both ways to install, from a copy of the checkout that is then deleted. They build without optimisation.

use std::process::Command;

use super::*;
use crate::support::sandbox::{REPOSITORY, SHARED};

const COPY: &str = r#"mkdir "$1" && git ls-files -coz --exclude-standard | xargs -0 tar -cf - | tar -xf - -C "$1" && cd "$1" &&
    git init -q && git add . && git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm copy"#;

/// With the developer's toolchain and registry, but leaving no clone in their cargo home.
fn build(command: &mut Command) -> String {
    let real_home = std::env::var_os("CARGO_HOME").map_or(std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let home = Path::new(SHARED).join("cargo");
    fs::create_dir_all(&home).unwrap();
    for shared in ["registry", "config.toml", "config"] {
        let _ = std::os::unix::fs::symlink(real_home.join(shared), home.join(shared));
    }
    let output =
        command.env("CARGO_HOME", &home).env("CARGO_TARGET_DIR", Path::new(SHARED).join("install")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let _ = fs::remove_dir_all(home.join("git"));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_runs_the_main_job(bin: &Path) {
    let sandbox = Sandbox::bare();
    std::os::unix::fs::symlink(bin.join("pictl"), sandbox.path("bin/pictl")).unwrap();
    sandbox.setup();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let client = tmux.attach("work");

    pi.run("hello");
    shell.run("pictl jump finished");

    client.wait_viewing(&pi.pane);
    let daemon =
        sandbox.run(sandbox.command("ps").args(["-o", "args=", "-p", &sandbox.daemon_pid().to_string()])).stdout;
    assert!(daemon.starts_with(bin.to_str().unwrap()), "{daemon}");
    assert_has_no_test_clock(&sandbox, bin);
}

fn assert_has_no_test_clock(sandbox: &Sandbox, bin: &Path) {
    let refusal = sandbox.connect().try_call("test.advance_clock", json!({"steady_ms": 0, "wall_ms": 0})).unwrap_err();
    assert_eq!(refusal["data"]["kind"], "method_not_found");

    let knows_the_variable =
        |pictl: &Path| memchr::memmem::find(&fs::read(pictl).unwrap(), b"PICTL_TEST_CLOCK").is_some();
    assert!(knows_the_variable(&Release::Current.program("pictl")), "the build under test has the clock");
    assert!(!knows_the_variable(&bin.join("pictl")));
}

#[test]
fn cargo_install_and_the_release_archive_both_work_with_the_checkout_gone() {
    let sandbox = Sandbox::bare();
    let checkout = sandbox.path("checkout");
    let installed = sandbox.path("installed");
    build(Command::new("sh").args(["-c", COPY, "sh"]).arg(&checkout).current_dir(REPOSITORY));
    let url = format!("file://{}", checkout.display());
    build(
        Command::new("cargo")
            .args(["install", "--locked", "--debug", "--git", &url, "pictl", "--root"])
            .arg(&installed),
    );
    let archive =
        build(Command::new(checkout.join("packaging/release")).arg(sandbox.path("out")).env("PROFILE", "dev"));
    fs::remove_dir_all(checkout).unwrap();

    let unpacked = sandbox.folder("unpacked");
    sandbox
        .run(sandbox.command("tar").args(["-xzf", archive.trim(), "--strip-components=1", "-C"]).arg(&unpacked))
        .success();
    for file in [
        "man/man1/pictl.1",
        "man/man1/pictl-jump.1",
        "man/man1/pid.1",
        "bash-completion/completions/pictl",
        "zsh/site-functions/_pictl",
        "fish/vendor_completions.d/pictl.fish",
        "pictl/systemd/pictl.socket",
        "pictl/launchd/pictl.plist",
        "pictl/tmux/pictl.conf",
    ] {
        assert!(fs::read_to_string(unpacked.join("share").join(file)).unwrap().contains("pictl"), "{file}");
    }
    assert_runs_the_main_job(&installed.join("bin"));
    assert_runs_the_main_job(&unpacked.join("bin"));
}
