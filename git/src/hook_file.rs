//! A hook that is a file, for the times when pictl runs it in git's place.

use std::ffi::OsStr;
use std::path::PathBuf;

use rustix::fs::{Access, access};

use crate::Checkout;
use crate::run::Run;

pub struct HookFile(pub PathBuf);

impl HookFile {
    /// `None` unless git would run it.
    pub fn at(path: PathBuf) -> Option<Self> {
        (path.is_file() && access(&path, Access::EXEC_OK).is_ok()).then_some(Self(path))
    }

    /// `git hook run` would set `GIT_DIR`, which the commands that pictl stands in for do not.
    pub fn run<'a>(&self, checkout: &Checkout<'a>, arguments: &[impl AsRef<OsStr>]) -> Run<'a> {
        let sh = checkout.git.run_as_typed(&checkout.top, "sh", &["-c", r#""$0" "$@" >&2"#]);
        sh.args([&self.0]).args(arguments)
    }
}
