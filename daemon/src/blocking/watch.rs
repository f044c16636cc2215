//! Runs work on a new thread, and waits for it unless one of its calls hangs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use tokio_util::sync::CancellationToken;

use super::job::Job;
use super::{Disk, calls};

const LOOK_INTERVAL: Duration = Duration::from_millis(100);

enum RunEnd<T> {
    Ended(Result<T, Error>),
    HangsOn(PathBuf),
}

/// Each run that hangs adds a path that the next one passes over, so the runs come to an end.
pub fn read_until<T: Send + 'static>(
    cancelled: &CancellationToken,
    work: impl Fn(&Disk) -> Result<T, Error> + Send + Sync + 'static,
) -> Result<T, Error> {
    let work = Arc::new(work);
    let mut avoided = Vec::new();
    loop {
        let job = Job::new(cancelled.child_token(), &avoided);
        let work = work.clone();
        match run(&job, move |disk| work(disk)) {
            RunEnd::Ended(result) => return job.shortage.get().map_or(result, |cause| Err(shortage_error(cause))),
            RunEnd::HangsOn(path) => avoided.push(path),
        }
    }
}

/// [`change_paths`](super::change_paths) for work that is already off the daemon's thread.
pub fn change_paths_here<T: Send + 'static>(
    work: impl FnOnce(&Disk) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    match run(&Job::new(CancellationToken::new(), &[]), work) {
        RunEnd::Ended(result) => result,
        RunEnd::HangsOn(path) => Err(Error::new(ErrorKind::Storage, sanitize(&calls::hang_error(&path).to_string()))),
    }
}

fn run<T: Send + 'static>(job: &Arc<Job>, work: impl FnOnce(&Disk) -> Result<T, Error> + Send + 'static) -> RunEnd<T> {
    #[cfg(not(test))]
    debug_assert_ne!(thread::current().name(), Some("main"), "the daemon's own thread must not wait");
    let (sender, receiver) = mpsc::channel();
    let disk = Disk::watched_by(job.clone());
    if let Err(error) = thread::Builder::new().spawn(move || drop(sender.send(work(&disk)))) {
        return RunEnd::Ended(Err(shortage_error(&error.to_string())));
    }
    loop {
        match receiver.recv_timeout(LOOK_INTERVAL) {
            Ok(result) => return RunEnd::Ended(result),
            Err(RecvTimeoutError::Disconnected) => panic!("only a panic ends the thread without a result"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(path) = calls::look_at(job.id, LOOK_INTERVAL) {
            job.cancelled.cancel();
            try_folders_above(&path);
            return RunEnd::HangsOn(path);
        }
    }
}

/// If a whole mount hangs, this finds its top folder. The other files in it then cost no wait and no thread.
fn try_folders_above(path: &Path) {
    let folders: Vec<PathBuf> = path.ancestors().skip(1).map(PathBuf::from).collect();
    let look_at_each = move |disk: &Disk| Ok(folders.iter().rev().all(|folder| disk.metadata(folder).is_ok()));
    // Without it, each of those files is found to hang by itself.
    let _ = thread::Builder::new().spawn(move || drop(change_paths_here(look_at_each)));
}

fn shortage_error(cause: &str) -> Error {
    Error::new(ErrorKind::Storage, format!("the daemon cannot read files for now: {cause}; try again"))
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::sync::RwLock;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;
    use crate::blocking::{read_paths, read_paths_here};

    const SHORT: Duration = Duration::from_millis(300);

    #[test]
    fn a_path_that_hangs_costs_its_own_item_and_a_few_threads_until_it_answers() {
        static MOUNT: RwLock<()> = RwLock::new(());
        static ENTERED: AtomicUsize = AtomicUsize::new(0);
        let read_both = |disk: &Disk| {
            let hang = || {
                ENTERED.fetch_add(1, SeqCst);
                Ok(MOUNT.read().is_ok())
            };
            let hung = disk.call_within(SHORT, Path::new("/no-mount/hung"), hang);
            let sound = disk.call(Path::new("/no-mount/sound"), || Ok(true));
            Ok([hung, sound].map(|outcome| outcome.map_err(|error| error.kind())))
        };

        let lost = MOUNT.write().unwrap();
        let readers: Vec<_> = (0..40).map(|_| thread::spawn(move || read_paths_here(read_both))).collect();
        for reader in readers {
            assert_eq!(reader.join().unwrap().unwrap(), [Err(io::ErrorKind::TimedOut), Ok(true)]);
        }
        assert!(ENTERED.load(SeqCst) <= 8);
        assert!(calls::hung_paths().contains(&"/no-mount/hung".into()));

        drop(lost);
        while read_paths_here(read_both).unwrap() != [Ok(true), Ok(true)] {
            thread::yield_now();
        }
    }

    #[test]
    fn a_change_that_hangs_is_an_error_and_goes_no_further() {
        let (release, released) = mpsc::channel::<()>();
        let (report, next_call) = mpsc::channel();
        let change = move |disk: &Disk| {
            let _ = disk.call_within(SHORT, Path::new("/no-mount/changed"), || Ok(released.recv()));
            Ok(report.send(disk.call(Path::new("/no-mount/next"), || Ok(()))))
        };

        assert!(change_paths_here(change).unwrap_err().message.starts_with("/no-mount/changed does not answer"));
        drop(release);
        assert!(next_call.recv().unwrap().is_err());
    }

    #[test]
    fn a_read_that_passed_over_a_lack_of_descriptors_is_an_error() {
        let out_of_descriptors = || Err::<(), _>(rustix::io::Errno::MFILE.into());
        let result = read_paths_here(move |disk| Ok(disk.call(Path::new("/no-mount/any"), out_of_descriptors).ok()));
        assert!(result.unwrap_err().message.contains("Too many open files"));
    }

    #[tokio::test]
    async fn a_read_that_is_dropped_stops() {
        let (report, mut reports) = tokio::sync::mpsc::unbounded_channel();
        let endless = read_paths(move |disk| {
            report.send("begun").unwrap();
            while disk.call(Path::new("/no-mount/endless"), || Ok(())).is_ok() {}
            Ok(report.send("stopped"))
        });
        tokio::select! {
            _ = endless => panic!("it ended by itself"),
            first = reports.recv() => assert_eq!(first, Some("begun")),
        }
        assert_eq!(reports.recv().await, Some("stopped"));
    }
}
