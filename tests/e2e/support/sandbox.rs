//! A private home and environment for one test.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::model::Model;
use super::process::read_lossy;
use super::programs::current_programs;
use super::{Output, Process, extension_errors};

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
/// Caches that all tests share, and that last between runs.
pub const SHARED: &str = env!("CARGO_TARGET_TMPDIR");
/// The variable in which nextest names a run.
pub const RUN_ID: &str = "NEXTEST_RUN_ID";
const EXTENSION_ENTRY: &str = "extensions/pictl/index.ts";
const SERVICE_CONTROL: &str = if cfg!(target_os = "macos") { "launchctl" } else { "systemctl" };

/// A temporary home with its own daemon, tmux servers, Pi settings and model.
///
/// Clones are the same sandbox. When the last goes, so does every process started from it; a
/// failing test first prints its panes, records and logs.
#[derive(Clone)]
pub struct Sandbox(Arc<Inner>);

struct Inner {
    root: PathBuf,
    clean_up: Child,
    model: OnceLock<Model>,
    next_number: AtomicUsize,
    /// The program of each server, by its socket.
    tmux_servers: Mutex<BTreeMap<PathBuf, PathBuf>>,
}

impl Sandbox {
    /// A sandbox in which `pictl setup --no-service` has been run. No daemon is started for it.
    ///
    /// Pi caches compiled extensions by real path, so the installed `index.ts` is then linked to
    /// an installation that all tests share. To alter or examine installed files, start from
    /// [`Sandbox::bare`] and call [`Sandbox::setup`].
    pub fn new() -> Self {
        let sandbox = Self::bare();
        let shared = Path::new(SHARED).join("agent");
        once_per_run("install", || {
            let mut setup = sandbox.command("pictl");
            sandbox.run(setup.args(["setup", "--no-service"]).env("PI_CODING_AGENT_DIR", &shared)).success();
        });

        sandbox.setup();
        let entry = sandbox.agent_dir().join(EXTENSION_ENTRY);
        fs::remove_file(&entry).unwrap();
        symlink(shared.join(EXTENSION_ENTRY), entry).unwrap();
        sandbox
    }

    /// A sandbox with nothing installed: its Pis run without our extension.
    pub fn bare() -> Self {
        assert!(tools().join("pi").exists(), "the tests' tools are missing; run scripts/tools");
        once_per_run("bundle", assert_bundle_is_current);
        allow_many_descriptors();
        // Not the system's temporary folder, which on macOS is too long for socket paths.
        let root = tempfile::Builder::new().prefix("pictl-").tempdir_in("/tmp").unwrap().keep().canonicalize().unwrap();
        for folder in ["bin", "home/.pi/agent", "home/app", "run", "scratch", "tmp", "tmux"] {
            DirBuilder::new().recursive(true).mode(0o700).create(root.join(folder)).unwrap();
        }
        // The user's own service manager is out of reach, whatever a test does to its environment.
        symlink("/usr/bin/false", root.join("bin").join(SERVICE_CONTROL)).unwrap();
        let compiled = Path::new(SHARED).join("jiti");
        fs::create_dir_all(&compiled).unwrap();
        symlink(compiled, root.join("tmp/jiti")).unwrap();

        Self(Arc::new(Inner {
            clean_up: start_clean_up(&root),
            root,
            model: OnceLock::new(),
            next_number: AtomicUsize::new(1),
            tmux_servers: Mutex::default(),
        }))
    }

    /// Runs `pictl setup --no-service`.
    pub fn setup(&self) {
        self.pictl(["setup", "--no-service"]).success();
    }

    /// A path in the sandbox. Its `bin/` comes first on PATH, for stand-ins.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.root.join(relative)
    }

    /// `$PICTL_HOME`, which is also where the default would put it.
    pub fn pictl_home(&self) -> PathBuf {
        self.path("home/.pi/pictl")
    }

    /// `$PI_CODING_AGENT_DIR`, which is also where the default would put it.
    pub fn agent_dir(&self) -> PathBuf {
        self.path("home/.pi/agent")
    }

    /// Makes a private folder in `$HOME`. Commands and panes start in `app`.
    pub fn folder(&self, name: impl AsRef<Path>) -> PathBuf {
        let folder = self.path("home").join(name);
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).unwrap();
        folder
    }

    /// Writes a file at a [`Sandbox::path`], making its folder.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        self.folder(path.parent().unwrap());
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes an executable shell script at a [`Sandbox::path`].
    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let path = self.path(path);
        self.folder(path.parent().unwrap());
        // Copied by a child: a file that we held open while another test forked would be "busy".
        let draft = self.write(self.unique_path("script"), format!("#!/bin/sh\n{body}\n"));
        self.run(self.command("install").args(["-m", "755"]).args([&draft, &path])).success();
        path
    }

    /// A path that no other call returns.
    pub fn unique_path(&self, name: &str) -> PathBuf {
        self.path(format!("scratch/{:04}-{name}", self.0.next_number.fetch_add(1, Ordering::Relaxed)))
    }

    /// A command with the sandbox's environment and nothing of the caller's. Adjust it, then give
    /// it to [`Sandbox::run`] or [`Sandbox::spawn`].
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path("home/app"))
            .env_clear()
            .env("PATH", self.search_path())
            .env("HOME", self.path("home"))
            .env("PICTL_HOME", self.pictl_home())
            .env("PICTL_TEST_CLOCK", self.client_clock_file())
            .env("PI_CODING_AGENT_DIR", self.agent_dir())
            .env("TMPDIR", self.path("tmp"))
            .env("TMUX_TMPDIR", self.path("tmux"))
            .env("XDG_RUNTIME_DIR", self.path("run"))
            .env("XDG_CONFIG_HOME", self.path("home/.config"))
            .env("XDG_CACHE_HOME", self.path("home/.cache"))
            .env("XDG_DATA_HOME", self.path("home/.local/share"))
            .env("XDG_STATE_HOME", self.path("home/.local/state"))
            .env("NODE_COMPILE_CACHE", Path::new(SHARED).join("node"))
            .env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" })
            .envs([("PI_OFFLINE", "1"), ("SHELL", "/bin/bash"), ("TERM", "xterm-256color")]);
        command
    }

    /// Runs `pictl`, outside tmux.
    #[track_caller]
    pub fn pictl(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
        self.run(self.command("pictl").args(args))
    }

    /// Starts `pictl` in the background, with its input open.
    #[track_caller]
    pub fn start_pictl(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Process {
        self.spawn(self.command("pictl").args(args))
    }

    /// Starts `pictl send` in the background, with no input to wait for.
    #[track_caller]
    pub fn start_send(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Process {
        let mut process = self.spawn(self.command("pictl").arg("send").args(args));
        process.close_input();
        process
    }

    /// The model that this sandbox's Pis talk to.
    pub fn model(&self) -> &Model {
        self.0.model.get_or_init(|| Model::start(&self.agent_dir()))
    }

    pub(super) fn show_on_failure(&self, tmux: &Path, socket: &Path) {
        self.0.tmux_servers.lock().unwrap().insert(socket.into(), tmux.into());
    }

    fn search_path(&self) -> OsString {
        let system = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"].map(PathBuf::from);
        std::env::join_paths([self.path("bin"), current_programs(), tools()].into_iter().chain(system)).unwrap()
    }
}

/// A file in `tests/fixtures/`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(REPOSITORY).join("tests/fixtures").join(name)
}

/// The folder that `scripts/tools` fills.
pub fn tools() -> PathBuf {
    Path::new(REPOSITORY).join(".tools/bin")
}

/// What tells this run of the tests from others, under nextest or `cargo test`.
pub fn run_id() -> String {
    std::env::var(RUN_ID).unwrap_or_else(|_| std::process::id().to_string())
}

/// Does `work` once for all the tests of a run. nextest gives each test a process, so the lock is a file.
fn once_per_run(name: &str, work: impl FnOnce()) {
    let run = run_id();
    let path = Path::new(SHARED).join(format!("{name}.done"));
    let lock = fs::File::options().create(true).append(true).open(&path).unwrap();
    lock.lock().unwrap();
    if read_lossy(&path) != run {
        work();
        fs::write(&path, run).unwrap();
    }
}

/// The tests' Pis run the bundle, so with a stale one they would test the wrong code.
fn assert_bundle_is_current() {
    let check = Command::new(Path::new(REPOSITORY).join("scripts/bundle")).arg("--check").status();
    assert!(check.unwrap().success(), "the extension's bundle is older than its source; run scripts/bundle");
}

/// A Mac allows 256 unless asked, and at most 10,240.
fn allow_many_descriptors() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(10_240);
    if limit.current.is_some_and(|current| current < wanted) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit }).unwrap();
    }
}

fn start_clean_up(root: &Path) -> Child {
    let mut command = Command::new("/bin/sh");
    // In a group of its own, so that Ctrl+C spares it.
    command.arg(fixture("clean-up.sh")).stdin(Stdio::piped()).stdout(Stdio::null()).process_group(0);
    let mut clean_up = command.spawn().unwrap();
    writeln!(clean_up.stdin.as_mut().unwrap(), "{}", root.display()).unwrap();
    clean_up
}

impl Drop for Inner {
    fn drop(&mut self) {
        let errors = extension_errors::logged_under(&self.root);
        if thread::panicking() || !errors.is_empty() {
            self.print_panes();
            self.print_files();
        }
        // This first closes the script's input, which makes it clean up.
        let _ = self.clean_up.wait();
        assert!(errors.is_empty() || thread::panicking(), "pictl's extension had errors:\n{errors}");
    }
}

impl Inner {
    fn print_panes(&self) {
        for (socket, tmux) in self.tmux_servers.lock().iter().flat_map(|servers| servers.iter()) {
            let ask = |args: &[&str]| self.ask_tmux(tmux, socket, args);
            for pane in ask(&["list-panes", "-a", "-F", "#{pane_id}"]).lines() {
                let screen = ask(&["capture-pane", "-p", "-t", pane]);
                eprintln!("──── pane {pane} of {}\n{}", socket.display(), screen.trim_end());
            }
        }
    }

    /// Neither panics nor hangs, for the failed test may have left the server paused.
    fn ask_tmux(&self, tmux: &Path, socket: &Path, args: &[&str]) -> String {
        let answer = self.root.join("scratch/report");
        let Ok(file) = fs::File::create(&answer) else { return String::new() };
        let mut command = Command::new(tmux);
        command.env_clear().args(["-u", "-S"]).arg(socket).args(args).stdout(file).stderr(Stdio::null());
        if let Ok(mut child) = command.stdin(Stdio::null()).spawn() {
            for _ in 0..200 {
                if !matches!(child.try_wait(), Ok(None)) {
                    break;
                }
                thread::sleep(std::time::Duration::from_millis(10));
            }
            let _ = child.kill();
            let _ = child.wait();
        }
        read_lossy(&answer)
    }

    fn print_files(&self) {
        for (folder, extension) in
            [("home/.pi/pictl/live", "json"), ("home/.pi/pictl/state", "log"), ("scratch", "err")]
        {
            let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
            paths.retain(|path| path.is_file() && path.extension().is_some_and(|found| found == extension));
            paths.retain(|path| path.metadata().is_ok_and(|file| file.len() > 0));
            paths.sort();
            paths.drain(..paths.len().saturating_sub(5));
            for path in paths {
                let text = read_lossy(&path);
                let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(4000))..];
                if !tail.is_empty() {
                    eprintln!("──── {}\n{}", path.display(), tail.trim_end());
                }
            }
        }
    }
}
