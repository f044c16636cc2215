//! Faults that only one process sees: a mount that hangs, no descriptors or threads, and a full disk. Linux only.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Process, Sandbox, Signal, is_alive, signal, wait_until};

/// The calls go on when this is dropped.
#[must_use]
pub struct Traced(Process);

/// The process has descriptors again when this is dropped.
#[must_use]
pub struct WithoutDescriptors {
    sandbox: Sandbox,
    pid: u32,
    limit_before: String,
}

impl Sandbox {
    /// Makes a process's calls on `path`, and on all that is in it now, wait as on a lost NFS server.
    pub fn hang(&self, pid: u32, path: &Path) -> Traced {
        self.inject(pid, "%file", "delay_enter=600s", &self_and_contents(path))
    }

    /// Only reading waits, as when the file's name is still in a cache.
    pub fn hang_reads(&self, pid: u32, file: &Path) -> Traced {
        self.inject(pid, "read,pread64", "delay_enter=600s", &[file.into()])
    }

    /// Holds a process just after it has moved `path`.
    pub fn hold_after_moving(&self, pid: u32, path: &Path) -> Traced {
        self.inject(pid, "/^rename", "delay_exit=600s", &[path.into()])
    }

    /// Makes a process find no room whenever it syncs a file, as it does with all that it stores.
    pub fn fill_disk(&self, pid: u32) -> Traced {
        self.inject(pid, "fsync", "error=ENOSPC", &[])
    }

    /// Makes the system refuse a process each new thread and child, as it does at the user's limit.
    pub fn refuse_threads(&self, pid: u32) -> Traced {
        self.inject(pid, "/^clone", "error=EAGAIN", &[])
    }

    /// The process can open nothing more. What it has open stays open.
    pub fn take_descriptors(&self, pid: u32) -> WithoutDescriptors {
        let limit_before = self.prlimit(pid, &["--nofile", "--output=SOFT", "--noheadings"]);
        self.prlimit(pid, &["--nofile=3:"]);
        WithoutDescriptors { sandbox: self.clone(), pid, limit_before }
    }

    fn prlimit(&self, pid: u32, options: &[&str]) -> String {
        self.run(self.command("prlimit").arg(format!("--pid={pid}")).args(options)).success().stdout.trim().into()
    }

    fn inject(&self, pid: u32, calls: &str, effect: &str, paths: &[PathBuf]) -> Traced {
        let mut strace = self.command("strace");
        strace.args(["-f", "-b", "execve", "-o", "/dev/null", "-p", &pid.to_string()]);
        strace.args([format!("--trace={calls}"), format!("--inject={calls}:{effect}")]);
        for path in paths {
            strace.arg("-P").arg(path);
        }
        let tracer = self.spawn(&mut strace);
        wait_until("strace to attach", || tracer.stderr(), |printed| printed.contains("attached"));
        Traced(tracer)
    }
}

pub fn open_descriptors(pid: u32) -> Vec<PathBuf> {
    let links = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten();
    links.filter_map(|link| fs::read_link(link.path()).ok()).collect()
}

pub fn thread_count(pid: u32) -> usize {
    fs::read_dir(format!("/proc/{pid}/task")).unwrap().count()
}

fn self_and_contents(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries.flat_map(|entry| self_and_contents(&entry.path())).chain([path.into()]).collect()
}

impl Drop for Traced {
    fn drop(&mut self) {
        if !self.0.has_exited() {
            // strace does not end in order once a thread that it holds has been killed.
            signal(self.0.pid(), Signal::KILL);
            self.0.finish();
        }
    }
}

impl Drop for WithoutDescriptors {
    fn drop(&mut self) {
        if is_alive(self.pid) {
            self.sandbox.prlimit(self.pid, &[&format!("--nofile={}:", self.limit_before)]);
        }
    }
}
