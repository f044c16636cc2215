//! Running git in a checkout that someone else is working in.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::subprocess::{self, Failure, MAX_OUTPUT_BYTES};

/// A checkout may be large.
pub const TIMEOUT: Duration = Duration::from_secs(120);
/// No lock is taken, which would fail the user's own commit, and no program of the repository is run.
const OPTIONS: [&str; 5] = ["--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
/// A caller that is a git hook or alias has these, and they would overrule the folder.
const VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// git in `folder`, as yet without a subcommand.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(OPTIONS);
    for name in VARIABLES {
        command.env_remove(name);
    }
    command
}

/// All that git prints, without the last line break.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<String, Failure> {
    output_for_input(folder, arguments, "")
}

pub fn output_for_input(folder: &Path, arguments: &[&str], input: &str) -> Result<String, Failure> {
    let output = subprocess::run_cut(command(folder).args(arguments), input.as_bytes(), TIMEOUT, MAX_OUTPUT_BYTES)?;
    if output.len() >= MAX_OUTPUT_BYTES {
        return Err(io::Error::other("git listed too many files").into());
    }
    Ok(output.strip_suffix('\n').unwrap_or(&output).into())
}

/// A copy of a checkout's index that also names the untracked files, so that a diff shows them.
pub struct ScratchIndex {
    top: PathBuf,
    folder: TempDir,
}

impl ScratchIndex {
    /// `top` is the top folder of the checkout.
    pub fn of(top: &Path) -> Result<Self, Failure> {
        let scratch = Self { top: top.into(), folder: tempfile::Builder::new().prefix("pictl-diff-").tempdir()? };
        let own_index = top.join(output(top, &["rev-parse", "--git-path", "index"])?);
        // A pipe of that name must not block.
        let flags = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
        match File::options().read(true).custom_flags(flags).open(own_index) {
            Ok(index) => copy_with_time(index, &scratch.path())?,
            // Nothing has been added to this repository yet.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error.into()),
        }
        let mut add = scratch.command();
        match subprocess::run(add.args(["add", "--intent-to-add", "--ignore-errors", "."]), &[], TIMEOUT) {
            // git has passed over what it cannot name, such as a nested repository that has no commit.
            Err(Failure::Exit { status, .. }) if status.code() == Some(1) => Ok(scratch),
            other => other.map(|_| scratch),
        }
    }

    /// The `git diff` of the whole checkout against the commit `base`. It must end before this is dropped.
    pub fn diff(&self, base: &str, options: &[&str]) -> Command {
        let mut command = self.command();
        command.args(["diff", "--no-ext-diff", "--find-renames", "--submodule=diff"]).args(options);
        command.args(["--end-of-options", base, "--"]);
        command
    }

    fn command(&self) -> Command {
        let mut command = command(&self.top);
        // Half of a split index would be written into the repository.
        command.env("GIT_INDEX_FILE", self.path()).args(["-c", "core.splitIndex=false"]);
        command
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }
}

/// git looks again at a file that is as new as its index, so a later time would hide a change.
fn copy_with_time(mut source: File, target: &Path) -> io::Result<()> {
    if !source.metadata()?.is_file() {
        return Err(io::Error::other("its index is not a regular file"));
    }
    let mut copy = File::create(target)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(source.metadata()?.modified()?)
}
