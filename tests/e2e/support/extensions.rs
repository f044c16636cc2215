//! Other people's Pi extensions, at the versions in `tests/extensions/package.json`, and the standalone Pi.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::Sandbox;
use super::pi::PiCommand;
use super::sandbox::{REPOSITORY, tools};

/// Extensions that come with Pi as examples, and that many people copy.
const EXAMPLES: [&str; 4] = ["plan-mode", "custom-footer.ts", "modal-editor.ts", "claude-rules.ts"];

impl Sandbox {
    /// Names every pinned package and Pi's popular examples in Pi's settings, so that each Pi of the sandbox loads
    /// them, a restored one too. A bash call then asks for permission. Escape is a key of the modal editor.
    pub fn install_popular_extensions(&self) {
        self.model();
        self.ask_permission_for_bash();
        let pinned = read_json(&Path::new(REPOSITORY).join("tests/extensions/package.json"));
        let examples = Path::new(REPOSITORY).join("node_modules/@earendil-works/pi-coding-agent/examples/extensions");

        let path = self.agent_dir().join("settings.json");
        let mut settings = read_json(&path);
        settings["packages"] =
            pinned["dependencies"].as_object().unwrap().keys().map(|name| json!(package(name))).collect();
        settings["extensions"] = json!(EXAMPLES.map(|name| examples.join(name)));
        self.write(path, settings.to_string());
    }

    /// A Pi in a sandbox that has had [`Sandbox::install_popular_extensions`].
    pub fn pi_with_popular_extensions(&self) -> PiCommand {
        self.install_popular_extensions();
        self.pi()
    }

    /// Makes `pi` the program that Bun compiled.
    pub fn use_standalone_pi(&self) {
        let program = tools().with_file_name("standalone/pi");
        assert!(program.exists(), "the standalone Pi is missing; run scripts/standalone-pi");
        symlink(program, self.path("bin/pi")).unwrap();
    }

    pub(super) fn ask_permission_for_bash(&self) {
        let config = self.agent_dir().join("extensions/pi-permission-system/config.json");
        self.write(config, json!({"permission": {"*": "allow", "bash": {"*": "ask"}}}).to_string());
    }
}

/// Where `scripts/extensions` has put a package.
pub fn package(name: &str) -> PathBuf {
    let package = installed_from("extensions").join("node_modules").join(name);
    assert!(package.exists(), "{name} is missing; run scripts/extensions");
    package
}

/// Where the packages of `tests/NAME/package.json` are. The folder is named by the lock file's checksum.
pub(super) fn installed_from(name: &str) -> PathBuf {
    let lock = File::open(Path::new(REPOSITORY).join(format!("tests/{name}/package-lock.json"))).unwrap();
    let printed = String::from_utf8(Command::new("cksum").stdin(lock).output().unwrap().stdout).unwrap();
    let checksum = printed.split(' ').next().unwrap();
    tools().with_file_name(format!("{name}-{checksum}"))
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}
