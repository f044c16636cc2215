//! The ways to install from source, each over an older release while a Pi runs. They build without optimisation,
//! from a copy of the checkout that is then deleted.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;
use crate::support::sandbox::{REPOSITORY, SHARED};

const COPY: &str = r#"mkdir "$1" && git ls-files -coz --exclude-standard | xargs -0 tar -cf - | tar -xf - -C "$1" && cd "$1" &&
    git init -q && git add . && git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm copy"#;

/// What `cargo install` noted when it installed the older release.
const CARGO_RECORD: &str = "[v1]\n\"pictl 0.0.1 (path+file:///old/checkout)\" = [\"pictl\", \"pid\"]\n";

/// A user of an older release, whose Pi and daemon are running.
struct User {
    sandbox: Sandbox,
    prefix: PathBuf,
    pi: Pi,
}

impl User {
    fn new() -> Self {
        let sandbox = Sandbox::bare();
        let bin = sandbox.copy_older_programs("home/.local/bin");
        sandbox.write("home/.local/.crates.toml", CARGO_RECORD);
        symlink(bin.join("pictl"), sandbox.path("bin/pictl")).unwrap();
        sandbox.setup();
        let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
        assert_eq!(pi.run("before")["extension_version"], OLDER_VERSION);
        Self { prefix: sandbox.path("home/.local"), sandbox, pi }
    }

    fn assert_is_upgraded_and_runs_the_main_job(&self) {
        let Self { sandbox, pi, .. } = self;
        let id = pi.id();
        assert_eq!(sandbox.connect().call("hello", json!({}))["version"], VERSION);
        pi.reload();
        let tmux = sandbox.tmux();
        let shell = tmux.window("work");
        let client = tmux.attach("work");

        let record = pi.run("hello");
        shell.run("pictl jump finished");

        client.wait_viewing(&pi.pane);
        assert_eq!(record["id"], id);
        assert_eq!(record["extension_version"], VERSION);
        let bin = self.prefix.join("bin").canonicalize().unwrap();
        let daemon = sandbox.run(sandbox.command("ps").args(["-o", "args=", "-p", &sandbox.daemon_pid().to_string()]));
        assert!(daemon.stdout.starts_with(bin.to_str().unwrap()), "{daemon:?}");
        assert_has_no_test_clock(sandbox, &bin);
        assert_loads_at_a_random_address(&bin);
    }
}

/// With the developer's toolchain and registry, but leaving no clone in their cargo home.
fn build(command: &mut Command) -> String {
    let folder = |variable, default| {
        std::env::var_os(variable).map_or(std::env::home_dir().unwrap().join(default), PathBuf::from)
    };
    let home = Path::new(SHARED).join("cargo");
    fs::create_dir_all(&home).unwrap();
    for shared in ["registry", "config.toml", "config"] {
        let _ = symlink(folder("CARGO_HOME", ".cargo").join(shared), home.join(shared));
    }
    command.env("CARGO_HOME", &home).env("RUSTUP_HOME", folder("RUSTUP_HOME", ".rustup"));
    let output = command
        .env("CARGO_TARGET_DIR", Path::new(SHARED).join("install"))
        .env("BUILD_PROFILE", "dev")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let _ = fs::remove_dir_all(home.join("git"));
    String::from_utf8(output.stdout).unwrap()
}

/// Linux randomises only a position-independent program. On macOS, every program is one.
fn assert_loads_at_a_random_address(bin: &Path) {
    const POSITION_INDEPENDENT: u8 = 3;
    for name in ["pictl", "pid"].into_iter().filter(|_| cfg!(target_os = "linux")) {
        let elf_type = fs::read(bin.join(name)).unwrap()[16];
        assert_eq!(elf_type, POSITION_INDEPENDENT, "{name}");
    }
}

fn assert_has_no_test_clock(sandbox: &Sandbox, bin: &Path) {
    let refusal = sandbox.connect().try_call("test.advance_clock", json!({"steady_ms": 0, "wall_ms": 0})).unwrap_err();
    assert_eq!(refusal["data"]["kind"], "method_not_found");

    let knows_the_variable =
        |pictl: &Path| memchr::memmem::find(&fs::read(pictl).unwrap(), b"PICTL_TEST_CLOCK").is_some();
    assert!(knows_the_variable(&program("pictl")), "the build under test has the clock");
    assert!(!knows_the_variable(&bin.join("pictl")));
}

fn assert_has_notices(folder: &Path) {
    assert!(folder.join("rust-standard-library.html").exists());
    let notices = fs::read_to_string(folder.join("NOTICES.txt")).unwrap();
    for words in ["== tokio v", "Tokio Contributors", "Michael Bryan", "Einar Otto Stangvik", "-- syntaxes/"] {
        assert!(notices.contains(words), "{words}");
    }
    assert_eq!(notices.contains("The author disclaims copyright"), cfg!(target_os = "linux"), "SQLite");
    let is_static = Command::new("ldd")
        .arg(folder.join("../../../bin/pictl"))
        .output()
        .is_ok_and(|linked| !String::from_utf8_lossy(&linked.stdout).contains("libc.so"));
    assert_eq!(notices.contains("GNU LESSER GENERAL PUBLIC LICENSE"), is_static);
    for unlinked in ["proptest", "serde_derive", "windows-sys"] {
        assert!(!notices.contains(&format!("== {unlinked} v")), "{unlinked}");
    }
}

#[test]
fn the_script_cargo_and_the_archive_each_upgrade_an_older_release_and_work_with_the_checkout_gone() {
    let sandbox = Sandbox::bare();
    let checkout = sandbox.path("checkout");
    build(Command::new("sh").args(["-c", COPY, "sh"]).arg(&checkout).current_dir(REPOSITORY));
    let archive = build(Command::new(checkout.join("packaging/release")).arg(sandbox.path("out")));

    let by_cargo = User::new();
    // cargo takes files in its home for unchanging, so it would reuse our crates as an earlier run built them.
    let records = Path::new(SHARED).join("install/debug/.fingerprint");
    sandbox.run(sandbox.command("sh").args(["-c", r#"rm -rf "$0"/pictl-*"#]).arg(records)).success();
    let url = format!("file://{}", checkout.display());
    build(
        Command::new("cargo")
            .args(["install", "--locked", "--debug", "--git", &url, "pictl", "--root"])
            .arg(&by_cargo.prefix),
    );
    by_cargo.sandbox.setup();

    let by_script = User::new();
    let mut script = by_script.sandbox.command(checkout.join("scripts/install"));
    let sandbox_path = script.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap();
    let with_rust = format!("{}:{}", sandbox_path.display(), std::env::var("PATH").unwrap());
    script.env("PATH", with_rust).env("CARGO_INSTALL_ROOT", &by_script.prefix).env("CARGO_NET_OFFLINE", "true");
    assert!(build(script.arg("--no-service")).contains("Replaced the daemon of version 0.0.1"));
    fs::remove_dir_all(checkout).unwrap();

    let by_archive = User::new();
    // As GNU Stow leaves them.
    let link =
        r#"cd "$0"; mkdir -p share ../dotfiles; mv bin share ../dotfiles; ln -s ../dotfiles/bin ../dotfiles/share ."#;
    sandbox.run(sandbox.command("sh").args(["-ec", link]).arg(&by_archive.prefix)).success();
    let unpack = ["-xzPf", archive.trim(), "--strip-components=1", "-C"];
    sandbox.run(sandbox.command("tar").args(unpack).arg(&by_archive.prefix)).success();
    assert!(["bin", "share"].iter().all(|name| by_archive.prefix.join(name).is_symlink()));
    assert_has_notices(&by_archive.prefix.join("share/pictl/licenses"));
    by_archive.sandbox.setup();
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
        assert!(fs::read_to_string(by_archive.prefix.join("share").join(file)).unwrap().contains("pictl"), "{file}");
    }
    for user in [by_cargo, by_script, by_archive] {
        user.assert_is_upgraded_and_runs_the_main_job();
    }
}
