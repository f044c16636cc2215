//! pictl as a Pi package: from the npm tarballs, and from a checkout.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;
use crate::support::programs::current_programs;
use crate::support::sandbox::{REPOSITORY, tools};

/// A machine with Pi, Node and tmux, and with neither Rust nor pictl.
struct NewUser {
    sandbox: Sandbox,
    path: OsString,
}

impl NewUser {
    fn new() -> Self {
        let sandbox = Sandbox::bare();
        for program in ["pi", "node", "npm", "tmux"] {
            symlink(tools().join(program), sandbox.path("bin").join(program)).unwrap();
        }
        // The system's own folders may have a Rust.
        for program in ["cargo", "rustc"] {
            symlink("/usr/bin/false", sandbox.path("bin").join(program)).unwrap();
        }
        let path = std::env::join_paths([sandbox.path("bin"), "/usr/bin".into(), "/bin".into()]).unwrap();
        Self { sandbox, path }
    }

    /// npm is kept off the network, unless the caller names a registry.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.sandbox.command(program.as_ref());
        command.env("PATH", &self.path).env("npm_config_offline", "true").env("npm_config_update_notifier", "false");
        command
    }

    #[track_caller]
    fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Output {
        self.sandbox.run(self.command(program).args(args)).success()
    }

    fn start_pi(&self) -> Pi {
        self.sandbox.pi().env("PATH", &self.path).in_pane(&self.sandbox.tmux().window("work"))
    }

    /// Packs the programs under test. Returns the tarball with them, and then the Pi package's.
    fn pack(&self) -> Vec<String> {
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
        let name = format!("pictl-{}-{}-{system}", VERSION, std::env::consts::ARCH);
        // Without their symbols, they take npm a fraction of the time.
        let bin = self.sandbox.copy_programs(&format!("home/app/{name}/bin"));
        self.run("strip", &[bin.join("pictl").to_str().unwrap(), bin.join("pid").to_str().unwrap()]);
        self.sandbox.write(bin.with_file_name("share/pictl/licenses/NOTICES.txt"), "the archive's");
        let archive = format!("{name}.tar.gz");
        self.run("tar", &["-czf", &archive, &name]);
        // Like a build, this gets no deadline.
        let mut pack = self.command(Path::new(REPOSITORY).join("packaging/npm/pack"));
        let packed = pack.args(["packed", &archive]).output().unwrap();
        assert!(packed.status.success(), "{packed:?}");

        let formula = self
            .run(Path::new(REPOSITORY).join("packaging/homebrew/formula"), &["https://example.com/pictl", &archive]);
        let checksum = self.run("shasum", &["-a", "256", &archive]).stdout[..64].to_owned();
        assert!(formula.stdout.contains(&format!("/{archive}\"\n    sha256 \"{checksum}\"")), "{formula:?}");
        assert!(formula.stdout.contains("depends_on \"tmux\""), "{formula:?}");
        String::from_utf8(packed.stdout).unwrap().lines().map(String::from).collect()
    }

    fn extension_findings(&self, pictl: impl AsRef<Path>) -> Vec<String> {
        let findings: Value = self.sandbox.run(self.command(pictl).args(["doctor", "--json"])).stdout.parse().unwrap();
        let ours = findings.as_array().unwrap().iter().filter(|finding| finding["check"] == "extension");
        ours.map(|finding| format!("{} {}", finding["level"], finding["message"]).replace('"', "")).collect()
    }

    fn edit_pis_settings(&self, key: &str, value: Value) {
        let file = self.sandbox.agent_dir().join("settings.json");
        let mut settings: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
        settings[key] = value;
        fs::write(file, settings.to_string()).unwrap();
    }
}

#[test]
fn with_no_rust_the_tarballs_give_a_pi_that_a_new_shell_lists() {
    let user = NewUser::new();
    let sandbox = &user.sandbox;
    let tarballs = user.pack();
    for tarball in &tarballs {
        let file = Path::new(tarball).file_name().unwrap().to_str().unwrap();
        let name = file.rsplit_once('-').unwrap().0;
        user.run("pi", &["install", &format!("npm:{name}@file:{tarball}")]);
    }

    assert_eq!(user.run("tar", &["-xzOf", &tarballs[0], "package/licenses/NOTICES.txt"]).stdout, "the archive's");

    // Pi itself finds the programs, and starts the daemon.
    let pi = user.start_pi();
    let mut daemon = eventually("the daemon", || Socket::connect(&sandbox.socket_path()));
    let list = || daemon.call("instances.list", json!({}))["instances"][0].take();
    let row = wait_until("its row", list, |row| row["status"] == "waiting");
    assert_eq!(row["extension_version"], VERSION);

    let setup = user.run(sandbox.agent_dir().join("npm/node_modules/.bin/pictl"), &["setup", "--link"]);
    assert!(setup.stdout.contains("comes from the Pi package npm:pictl@"), "{setup:?}");
    assert!(!sandbox.agent_dir().join("extensions/pictl").exists());
    let listed = user.run("bash", &["--norc", "-c", "pictl ls"]).stdout;
    assert!(listed.contains(&pi.id()[..4]) && listed.contains("idle"), "{listed}");
    assert!(user.extension_findings("pictl")[0].starts_with("ok installed as the Pi package"));
    let started = user.run("bash", &["--norc", "-c", "pictl new --json"]).json();
    assert_eq!(started["status"], "waiting");

    user.run("pictl", &["setup", "--remove"]);
    assert!(!sandbox.path("bin/pictl").is_symlink());

    // From a registry, the one name brings the programs for this machine along.
    let other = NewUser::new();
    let registry = sandbox.spawn(user.command("node").arg(fixture("npm-registry.ts")).args(&tarballs));
    let address = wait_until("the registry", || registry.stdout(), |address| address.ends_with('\n'));
    let mut install = other.command("pi");
    install.args(["install", "npm:pictl"]).env("npm_config_registry", address.trim()).env_remove("npm_config_offline");
    other.sandbox.run(&mut install).success();
    other.run(other.sandbox.agent_dir().join("npm/node_modules/.bin/pictl"), &["--version"]);
}

#[test]
fn the_npm_launcher_becomes_the_program_whatever_node_there_is() {
    let sandbox = Sandbox::bare();
    let launcher = sandbox.folder(sandbox.path("it's here/node_modules/pictl/bin")).join("pictl");
    sandbox.run(sandbox.command("cp").arg(Path::new(REPOSITORY).join("packaging/npm/pictl")).arg(&launcher)).success();
    symlink(&launcher, sandbox.path("bin/launcher")).unwrap();
    sandbox.script("bin/node", "exit 9");
    let missing = sandbox.run(&mut sandbox.command("launcher"));
    assert!(missing.code == 1 && missing.stderr.contains("with its optional dependencies"), "{missing:?}");

    let package = missing.stderr.split(' ').find(|word| word.starts_with("pictl-")).unwrap();
    let installed = sandbox.folder(sandbox.path(format!("it's here/node_modules/{package}")));
    symlink(current_programs(), installed.join("bin")).unwrap();
    let unknown = sandbox.run(sandbox.command("launcher").args(["read", "no  body"]));
    assert!(unknown.code == 3 && unknown.stderr.contains("no  body"), "{unknown:?}");

    // With no process in between, signals and the terminal are the program's own.
    let watch = sandbox.spawn(sandbox.command("launcher").args(["watch", "--json"]));
    let command_line =
        || sandbox.run(sandbox.command("ps").args(["-ww", "-o", "args=", "-p", &watch.pid().to_string()])).stdout;
    wait_until("the program", command_line, |line| line.starts_with(installed.to_str().unwrap()));
}

#[test]
fn a_checkout_says_what_is_missing_and_beside_a_set_up_copy_loads_once() {
    let user = NewUser::new();
    let sandbox = &user.sandbox;
    let pictl = current_programs().join("pictl");
    user.run("pi", &["install", REPOSITORY]);

    let pi = user.start_pi();
    pi.pane.wait_screen("run scripts/install in");
    pi.quit();
    assert!(user.extension_findings(&pictl)[0].starts_with("ok installed as the Pi package"));

    let packages: Value = fs::read_to_string(sandbox.agent_dir().join("settings.json")).unwrap().parse().unwrap();
    let source = &packages["packages"][0];
    user.edit_pis_settings("packages", json!([{"source": source, "extensions": []}]));
    assert!(user.extension_findings(&pictl)[0].starts_with("failure Pi's settings turn off the package"));
    sandbox.setup();
    user.edit_pis_settings("packages", json!([source]));

    let findings = user.extension_findings(&pictl);
    assert!(
        matches!(&findings[..], [copy, package] if copy.starts_with("ok installed in") && package.starts_with("ok also")),
        "{findings:?}"
    );
    let mut both = sandbox.pi().rpc();
    let commands = both.call(json!({"type": "get_commands"}))["data"]["commands"].take();
    let dashboards = commands.as_array().unwrap().iter().filter(|it| it["name"].to_string().contains("dashboard"));
    assert_eq!(dashboards.count(), 1, "{commands}");
    assert_eq!(sandbox.wait_rows(1)[0]["extension_version"], VERSION);

    // This is what `pi config` writes.
    user.edit_pis_settings("packages", json!([]));
    user.edit_pis_settings("extensions", json!(["-extensions/pictl/index.ts"]));
    assert!(user.extension_findings(&pictl)[0].starts_with("failure Pi's settings turn off the one in"));
    let commands = sandbox.pi().rpc().call(json!({"type": "get_commands"}));
    assert!(!commands.to_string().contains("dashboard"), "{commands}");
    assert!(sandbox.pictl(["new"]).stderr.contains("pi config"));
}
