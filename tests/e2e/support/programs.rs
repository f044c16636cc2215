//! The programs under test, and copies of them that pass for an earlier release.

use std::fs;
use std::path::{Path, PathBuf};

use super::Sandbox;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The version that [`Sandbox::copy_older_programs`] gives its copies.
pub const OLDER_VERSION: &str = "0.0.1";

const NAMES: [&str; 2] = ["pictl", "pid"];

impl Sandbox {
    /// Copies both programs into a new folder at a [`Sandbox::path`], and returns the folder.
    pub fn copy_programs(&self, folder: &str) -> PathBuf {
        self.install_programs(NAMES.map(program), folder)
    }

    /// Copies them with [`OLDER_VERSION`] in place of their own, so that no other commit has to be built.
    pub fn copy_older_programs(&self, folder: &str) -> PathBuf {
        let drafts = self.unique_path("older");
        let renumbered = NAMES.map(|name| {
            let mut bytes = fs::read(program(name)).unwrap();
            for at in memchr::memmem::find_iter(&bytes, VERSION).collect::<Vec<_>>() {
                bytes[at..at + VERSION.len()].copy_from_slice(OLDER_VERSION.as_bytes());
            }
            self.write(drafts.join(name), bytes)
        });
        if cfg!(target_os = "macos") {
            self.run(self.command("codesign").args(["--force", "--sign", "-"]).args(&renumbered)).success();
        }
        self.install_programs(renumbered, folder)
    }

    fn install_programs(&self, programs: [PathBuf; 2], folder: &str) -> PathBuf {
        let folder = self.folder(self.path(folder));
        self.run(self.command("install").args(["-m", "755"]).args(programs).arg(&folder)).success();
        folder
    }
}

/// The path of this checkout's `pictl` or `pid`.
pub fn program(name: &str) -> PathBuf {
    current_programs().join(name)
}

/// The folder with this checkout's programs. The benchmark names that of an installed build in `PICTL_PROGRAMS`.
pub fn current_programs() -> PathBuf {
    let built_for_tests = Path::new(env!("CARGO_BIN_EXE_pictl")).parent().unwrap();
    std::env::var_os("PICTL_PROGRAMS").map_or(built_for_tests.into(), PathBuf::from)
}
