//! The commands of launchd, on macOS.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use pictl_os::subprocess::{self, Failure};
use pictl_protocol::home::Home;

use super::{Control, LOG_LINES};
use crate::program;

const LABEL: &str = "pictl";
/// `launchctl` answers at once, or blocks for good.
const TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

pub struct Launchd;

impl Control for Launchd {
    fn is_running(&self) -> bool {
        launchctl(&["print", &domain()]).is_ok()
    }

    fn load(&self, file: &Path) -> anyhow::Result<()> {
        // The job has to be unloaded to be read again, and may not be loaded.
        self.unload();
        // A job that was once disabled stays so, even after its file has been removed.
        launchctl(&["enable", &job()]).map_err(explain)?;
        // `bootout` returns before the job has gone, and until then this fails with "Bootstrap failed: 5".
        let began = Instant::now();
        loop {
            match bootstrap(file) {
                Err(Failure::Exit { .. }) if began.elapsed() < TIMEOUT => std::thread::sleep(RETRY_INTERVAL),
                outcome => return outcome.map_err(explain),
            }
        }
    }

    fn unload(&self) {
        let _ = launchctl(&["bootout", &job()]);
    }

    fn start(&self, file: &Path) -> anyhow::Result<()> {
        match launchctl(&["kickstart", &job()]) {
            Ok(_) => Ok(()),
            Err(Failure::Exit { .. }) => bootstrap(file).map_err(explain),
            Err(failure) => Err(explain(failure)),
        }
    }

    /// launchd leaves a job alone once it exits with success, and the job does so after a stop.
    fn prevent_restart(&self) {}

    fn runs_the_daemon(&self) -> bool {
        launchctl(&["print", &job()]).is_ok_and(|job| job.contains("state = running"))
    }

    fn log(&self, home: &Home) -> (String, Vec<String>) {
        let text = std::fs::read(home.log()).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let skipped = text.lines().count().saturating_sub(LOG_LINES);
        (home.log().display().to_string(), text.lines().skip(skipped).map(String::from).collect())
    }
}

fn bootstrap(file: &Path) -> Result<(), Failure> {
    launchctl(&["bootstrap", &domain(), &file.to_string_lossy()]).map(drop)
}

fn launchctl(arguments: &[&str]) -> Result<String, Failure> {
    subprocess::run(Command::new("launchctl").args(arguments), &[], TIMEOUT)
}

fn explain(failure: Failure) -> anyhow::Error {
    program::explain("launchctl", failure)
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn job() -> String {
    format!("{}/{LABEL}", domain())
}
