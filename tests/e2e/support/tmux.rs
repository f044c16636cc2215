//! Private tmux servers, their panes, and real clients attached to them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::termios::tcgetwinsize;

use super::process::quote;
use super::sandbox::tools;
use super::{Output, Sandbox, eventually, wait_gone, wait_until};

/// A plain shell: a login one would reset PATH.
const CONFIG: &str = "\
set -g default-command 'exec env PS1=\"$ \" bash --noprofile --norc'
set -g default-size 120x40
set -g default-terminal screen-256color
set -s escape-time 0
set -s extended-keys on
";

/// A server's address. The server starts with its first window, and again after [`Tmux::kill`].
#[derive(Clone)]
pub struct Tmux {
    sandbox: Sandbox,
    program: PathBuf,
    pub socket: PathBuf,
}

/// A pane with a shell in it.
#[derive(Clone)]
pub struct Pane {
    pub tmux: Tmux,
    /// Such as `%3`.
    pub id: String,
}

/// A real attached client.
pub struct Client {
    tmux: Tmux,
    /// As `--client` takes it.
    pub name: String,
    /// What the person sees and types into.
    pub terminal: Pane,
}

impl Sandbox {
    /// The default server: the one that a bare `tmux` reaches in this sandbox.
    pub fn tmux(&self) -> Tmux {
        self.tmux_named("default")
    }

    /// The server of `tmux -L name`, which the daemon finds by itself.
    pub fn tmux_named(&self, name: &str) -> Tmux {
        let folder = self.folder(self.path(format!("tmux/tmux-{}", rustix::process::getuid().as_raw())));
        self.tmux_at(folder.join(name))
    }

    /// The server of `tmux -S`, at a [`Sandbox::path`]. The daemon learns of it only from records.
    pub fn tmux_at(&self, socket: impl AsRef<Path>) -> Tmux {
        Tmux { sandbox: self.clone(), program: tools().join("tmux"), socket: self.path(socket) }
    }

    /// A terminal with a shell that has none of tmux's variables. It is a pane of a server that
    /// the daemon does not know, which is how its screen can be read.
    pub fn terminal(&self) -> Pane {
        let terminal = self.tmux_at("terminals.sock").window("terminals");
        terminal.run("unset TMUX TMUX_PANE; clear");
        terminal.wait_screen_that("a bare prompt", |screen| screen.trim() == "$");
        terminal
    }
}

impl Tmux {
    /// Uses another program in `.tools/bin`: `tmux-3.2`, `tmux-3.4` or `tmux-latest`.
    pub fn using(self, program: &str) -> Self {
        Self { program: tools().join(program), ..self }
    }

    /// Runs a tmux command that must succeed, and returns its output without the last newline.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
        let stdout = self.try_run(args).success().stdout;
        stdout.strip_suffix('\n').unwrap_or(&stdout).into()
    }

    #[track_caller]
    pub fn try_run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
        self.sandbox.run(self.sandbox.command(&self.program).args(["-u", "-S"]).arg(&self.socket).args(args))
    }

    /// A new window in `session`, which is made if need be. No client's view changes.
    pub fn window(&self, session: &str) -> Pane {
        self.window_in(session, &self.sandbox.folder("app"))
    }

    /// The same, with its shell in `folder`.
    pub fn window_in(&self, session: &str, folder: &Path) -> Pane {
        let target = format!("={session}:");
        if self.try_run(["has-session", "-t", &target]).code == 0 {
            return self.new_pane(&["new-window", "-t", &target], folder);
        }
        let config = self.sandbox.write(self.sandbox.unique_path("tmux.conf"), CONFIG);
        self.sandbox.show_on_failure(&self.program, &self.socket);
        self.new_pane(&["-f", config.to_str().unwrap(), "new-session", "-s", session], folder)
    }

    /// A pane that something else made.
    pub fn pane(&self, id: &str) -> Pane {
        Pane { tmux: self.clone(), id: id.into() }
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn pid(&self) -> u32 {
        self.run(["display-message", "-p", "#{pid}"]).parse().unwrap()
    }

    pub fn kill(&self) {
        let pid = self.pid();
        self.run(["kill-server"]);
        wait_gone(pid);
    }

    /// Attaches a new client to `session`.
    pub fn attach(&self, session: &str) -> Client {
        let terminal = self.sandbox.terminal();
        let target = quote(format!("={session}"));
        terminal.run(&format!("{} -u -S {} attach -t {target}", quote(&self.program), quote(&self.socket)));
        let name = terminal.format("#{pane_tty}");
        wait_until("the client to attach", || self.clients(), |clients| clients.contains(&name));
        Client { tmux: self.clone(), name, terminal }
    }

    /// The names of the attached clients.
    pub fn clients(&self) -> Vec<String> {
        self.run(["list-clients", "-F", "#{client_name}"]).lines().map(String::from).collect()
    }

    fn new_pane(&self, command: &[&str], folder: &Path) -> Pane {
        // tmux expands formats in the folder's name.
        let folder = folder.to_str().unwrap().replace('#', "##");
        let pane = self.pane(&self.run([command, &["-d", "-c", &folder, "-P", "-F", "#{pane_id}"]].concat()));
        pane.wait_screen("$");
        pane
    }
}

impl Pane {
    /// A new pane beside this one, which stays the active one.
    pub fn split(&self) -> Pane {
        self.tmux.new_pane(&["split-window", "-h", "-t", &self.id], &self.tmux.sandbox.folder("app"))
    }

    /// Presses keys by their tmux names, such as `Enter`, `Escape` and `C-z`.
    pub fn press(&self, keys: &[&str]) {
        self.tmux.run([&["send-keys", "-t", &self.id], keys].concat());
    }

    /// Sends `text` as keystrokes.
    pub fn type_text(&self, text: &str) {
        self.send_buffer(text, "-dr");
    }

    /// Sends `text` as a bracketed paste, which sets off no completion and no key binding.
    pub fn paste(&self, text: &str) {
        self.send_buffer(text, "-drp");
    }

    /// Types a line into the shell.
    pub fn run(&self, line: &str) {
        self.type_text(&format!("{line}\r"));
    }

    /// Has the shell run a [`Sandbox::command`] as its foreground job, in the shell's own folder,
    /// and returns its process id.
    pub fn launch(&self, command: &Command) -> u32 {
        let sandbox = &self.tmux.sandbox;
        let script = sandbox.unique_path("launch");
        let pid_file = sandbox.unique_path("pid");
        // The pane has the sandbox's environment already, and a TERM of its own.
        let inherited = sandbox.command("");
        let changes = command.get_envs().filter(|change| inherited.get_envs().all(|same| same != *change));
        let removed = inherited.get_envs().filter(|(name, _)| command.get_envs().all(|(kept, _)| kept != *name));

        let mut lines = vec![format!("echo $$ >{}", quote(&pid_file))];
        lines.extend(removed.map(|(name, _)| format!("unset {}", quote(name))));
        lines.extend(changes.filter_map(|(name, value)| Some(format!("export {}={}", name.display(), quote(value?)))));
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).map(quote).collect();
        lines.push(format!("exec {}\n", words.join(" ")));
        fs::write(&script, lines.join("\n")).unwrap();

        self.run(&format!("sh {}", script.display()));
        eventually("the shell to run the command", || fs::read_to_string(&pid_file).unwrap_or_default().trim().parse())
    }

    /// Empties the screen, without a key to the program.
    pub fn erase(&self) {
        self.tmux.run(["send-keys", "-R", "-t", &self.id]);
    }

    pub fn screen(&self) -> String {
        self.tmux.run(["capture-pane", "-p", "-t", &self.id])
    }

    /// The screen with its colour and style escapes.
    pub fn styled_screen(&self) -> String {
        self.tmux.run(["capture-pane", "-p", "-e", "-t", &self.id])
    }

    /// Presses `key` until the screen has `text`. Keys are ignored for a moment after a question has changed.
    #[track_caller]
    pub fn press_until(&self, key: &str, text: &str) -> String {
        let is_shown = || self.screen().contains(text);
        let press = || {
            if !is_shown() {
                self.press(&[key]);
            }
            // Only a pause ends that moment, for keys that go on coming are taken for typing in flight.
            let pause_end = Instant::now() + Duration::from_millis(400);
            wait_until("a pause or the text", || is_shown() || Instant::now() > pause_end, |done| *done);
            self.screen()
        };
        wait_until(text, press, |screen| screen.contains(text))
    }

    /// Awaits `text` on the screen, and returns the screen. What a program draws in a later write may not be there yet.
    #[track_caller]
    pub fn wait_screen(&self, text: &str) -> String {
        self.wait_screen_that(&format!("{text:?}"), |screen| screen.contains(text))
    }

    /// Awaits one screen that has all of `shown` and none of `gone`.
    #[track_caller]
    pub fn wait_frame(&self, shown: &[&str], gone: &[&str]) -> String {
        self.wait_screen_that(&format!("{shown:?} without {gone:?}"), |screen| {
            shown.iter().all(|text| screen.contains(text)) && !gone.iter().any(|text| screen.contains(text))
        })
    }

    #[track_caller]
    pub fn wait_screen_that(&self, what: &str, accept: impl Fn(&str) -> bool) -> String {
        eventually(&format!("{what} in pane {}", self.id), || {
            let screen = self.screen();
            // tmux takes in a long write piece by piece, and shows each piece.
            let is_whole = || !self.is_being_written() && self.screen() == screen;
            if accept(&screen) && is_whole() { Ok(screen) } else { Err(screen) }
        })
    }

    /// Linux locks a terminal for the whole of each write, and meanwhile refuses even an empty one.
    fn is_being_written(&self) -> bool {
        let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let tty = rustix::fs::open(self.format("#{?pane_dead,,#{pane_tty}}"), flags, Mode::empty());
        tty.and_then(|tty| rustix::io::write(tty, b"")) == Err(Errno::AGAIN)
    }

    /// Expands a tmux format, such as `#{window_name}`, for this pane.
    pub fn format(&self, format: &str) -> String {
        self.tmux.run(["display-message", "-p", "-t", &self.id, format])
    }

    /// Resizes the pane's window.
    pub fn resize(&self, columns: u16, lines: u16) {
        self.tmux.run(["resize-window", "-t", &self.id, "-x", &columns.to_string(), "-y", &lines.to_string()]);
        // tmux tells the terminal a moment later.
        let tty = rustix::fs::open(self.format("#{pane_tty}"), OFlags::RDONLY | OFlags::NOCTTY, Mode::empty()).unwrap();
        wait_until("the new size", || tcgetwinsize(&tty).unwrap().ws_col, |width| *width == columns);
    }

    pub fn kill(&self) {
        self.tmux.run(["kill-pane", "-t", &self.id]);
    }

    /// Through a file, because tmux limits and reinterprets arguments.
    fn send_buffer(&self, text: &str, flags: &str) {
        let sandbox = &self.tmux.sandbox;
        let file = sandbox.write(sandbox.unique_path("keys"), text);
        let file = file.to_str().unwrap();
        self.tmux.run(["load-buffer", "-b", file, file, ";", "paste-buffer", flags, "-b", file, "-t", &self.id]);
    }
}

impl Client {
    /// Expands a tmux format, such as `#{session_name}`, for what this client is viewing.
    pub fn format(&self, format: &str) -> String {
        let clients = self.tmux.run(["list-clients", "-F", &format!("#{{client_name}} {format}")]);
        let own = clients.lines().find_map(|line| line.strip_prefix(&format!("{} ", self.name)));
        own.expect("the client has detached").into()
    }

    /// The id of the pane that it is viewing.
    pub fn pane_id(&self) -> String {
        self.format("#{pane_id}")
    }

    #[track_caller]
    pub fn wait_viewing(&self, pane: &Pane) {
        wait_until(&format!("{} to view {}", self.name, pane.id), || self.pane_id(), |id| *id == pane.id);
    }
}

/// The programs for a test of what differs between versions of tmux. Only `scripts/test --all` takes every one.
pub fn tmux_versions() -> &'static [&'static str] {
    if std::env::var_os("PICTL_TEST_ALL").is_some() {
        &["tmux", "tmux-3.2", "tmux-3.4", "tmux-latest"]
    } else {
        &["tmux"]
    }
}
