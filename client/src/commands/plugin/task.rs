//! Making the task of a background agent, for the Pi that starts it.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering;

use anyhow::ensure;
use pictl_git::Git;

use crate::commands::new::cancel_on_signals;
use crate::launch::new::background::with_new_task;
use crate::output;

pub fn make(folder: &Path, branch: String) -> anyhow::Result<()> {
    let is_cancelled = cancel_on_signals()?;
    let is_wanted = || !is_cancelled.load(Ordering::Relaxed);
    with_new_task(&Git::for_person(&is_wanted), folder, branch, |prepared| {
        output::print_json(prepared)?;
        // The input also ends if that Pi is killed.
        ensure!(io::stdin().read_line(&mut String::new())? > 0, "its agent did not start");
        Ok(())
    })
}
