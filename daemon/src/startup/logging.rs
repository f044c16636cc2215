//! Logs go to stderr, or to a file of bounded size. They hold no conversation text.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Context;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;

/// One older file of this size is kept besides.
const MAX_LOG_BYTES: u64 = 1024 * 1024;

pub fn log_to(file: Option<PathBuf>) -> anyhow::Result<()> {
    let setting = std::env::var("PICTL_LOG").ok().filter(|setting| !setting.is_empty());
    let filter: Targets = (setting.as_deref().unwrap_or("info").parse())
        .context("PICTL_LOG is not a log filter; try debug, or pictl_daemon::live_list=trace")?;
    let writer = match file {
        Some(path) => BoxMakeWriter::new(Mutex::new(RotatingLog(path))),
        None => BoxMakeWriter::new(io::stderr),
    };
    let format = tracing_subscriber::fmt::layer().with_writer(writer).log_internal_errors(false);
    tracing_subscriber::registry().with(filter).with(format).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic)));
    Ok(())
}

/// Opens the file for each line: lines are rare, and a deleted log comes back.
struct RotatingLog(PathBuf);

impl Write for RotatingLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.0.metadata().is_ok_and(|log| log.len() + line.len() as u64 > MAX_LOG_BYTES) {
            fs::rename(&self.0, self.0.with_added_extension("1"))?;
        }
        File::options().create(true).append(true).open(&self.0)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_never_outgrows_two_files() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = RotatingLog(folder.path().join("pid.log"));
        for _ in 0..1000 {
            log.write_all(&[b'x'; 4096]).unwrap();
        }
        let sizes: Vec<u64> = fs::read_dir(&folder).unwrap().map(|f| f.unwrap().metadata().unwrap().len()).collect();
        assert_eq!(sizes.len(), 2);
        assert!(sizes.iter().all(|&size| size <= MAX_LOG_BYTES), "{sizes:?}");
    }
}
