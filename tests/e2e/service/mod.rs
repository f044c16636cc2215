//! Set-up, the service, upgrades and the ways to install.

mod completions;
mod install;
mod setup;
#[cfg(target_os = "linux")]
mod systemd;
#[cfg(target_os = "linux")]
mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// Copies both programs into `folder`, with each occurrence of our version replaced, and returns `pictl`.
#[cfg(target_os = "linux")]
fn install_copy(sandbox: &Sandbox, folder: &Path, version: &str) -> PathBuf {
    for program in [env!("CARGO_BIN_EXE_pid"), env!("CARGO_BIN_EXE_pictl")].map(Path::new) {
        let mut bytes = fs::read(program).unwrap();
        for at in memchr::memmem::find_iter(&bytes.clone(), pictl_protocol::VERSION) {
            bytes[at..at + version.len()].copy_from_slice(version.as_bytes());
        }
        let draft = sandbox.write(sandbox.unique_path("program"), bytes);
        let copy = sandbox.folder(folder).join(program.file_name().unwrap());
        sandbox.run(sandbox.command("install").args(["-m", "755"]).args([draft, copy])).success();
    }
    folder.join("pictl")
}
