//! The programs of the first release, and today's.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::Sandbox;
use super::sandbox::REPOSITORY;

const PROGRAMS: [&str; 2] = ["pictl", "pid"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    /// Version 0.1.0, built from commit 9711111 by `scripts/tools released`.
    First,
    /// This checkout.
    Current,
}

impl Release {
    pub fn version(self) -> &'static str {
        match self {
            Self::First => "0.1.0",
            Self::Current => env!("CARGO_PKG_VERSION"),
        }
    }

    /// The path of its `pictl` or `pid`.
    pub fn program(self, name: &str) -> PathBuf {
        let path = match self {
            Self::First => Path::new(REPOSITORY).join(".tools/released/bin").join(name),
            Self::Current => current_programs().join(name),
        };
        assert!(path.exists(), "{} is missing; run: scripts/tools released", path.display());
        path
    }
}

impl Sandbox {
    /// Puts a release's programs first on PATH. Whatever is running goes on as it is.
    pub fn use_programs(&self, release: Release) {
        for name in PROGRAMS {
            let link = self.path("bin").join(name);
            let _ = fs::remove_file(&link);
            symlink(release.program(name), link).unwrap();
        }
    }

    /// Copies a release's programs into a new folder at a [`Sandbox::path`], and returns the folder.
    pub fn copy_programs(&self, release: Release, folder: &str) -> PathBuf {
        let folder = self.folder(self.path(folder));
        let programs = PROGRAMS.map(|name| release.program(name));
        self.run(self.command("install").args(["-m", "755"]).args(programs).arg(&folder)).success();
        folder
    }
}

/// The folder with this checkout's programs. The benchmark names that of an installed build in `PICTL_PROGRAMS`.
pub fn current_programs() -> PathBuf {
    let built_for_tests = Path::new(env!("CARGO_BIN_EXE_pictl")).parent().unwrap();
    std::env::var_os("PICTL_PROGRAMS").map_or(built_for_tests.into(), PathBuf::from)
}
