//! Finds a pane for each entry: the one that was recreated for it, else a new one.

use std::collections::{HashMap, HashSet};
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::restore::{Namer, RestoreEntry, TmuxPlace};
use pictl_protocol::text::{tmux_argument, tmux_literal};

use crate::{caller, program};

/// Starting a server runs the user's configuration, plugins and all.
const DEADLINE: Duration = Duration::from_secs(20);
const FIELDS: [&str; 8] = [
    "pane_id",
    "pane_pid",
    "pane_tty",
    "pane_index",
    "pane_current_path",
    "window_index",
    "session_id",
    "session_name",
];

/// A socket, or `None` for the one that a bare `tmux` reaches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Server(pub Option<String>);

#[derive(Clone)]
pub struct Pane {
    pub server: Server,
    pub id: String,
    pub shell: Pid,
    pub tty: String,
    index: u32,
    cwd: String,
    window_index: u32,
    session_id: String,
    session: String,
}

pub struct Berth {
    /// For a person.
    pub place: String,
    /// None in a dry run.
    pub shell: Option<Pane>,
}

pub struct Panes {
    dry_run: bool,
    used: HashSet<(Server, String)>,
    /// A pane of each window that was made here, by the window that it stands for.
    made: HashMap<(Server, String, u32), String>,
}

impl Panes {
    pub fn new(dry_run: bool) -> Self {
        Self { dry_run, used: HashSet::new(), made: HashMap::new() }
    }

    pub fn find(&mut self, entry: &RestoreEntry) -> anyhow::Result<Berth> {
        let place = entry.tmux.clone().unwrap_or_else(|| place_for(&entry.cwd));
        let server = Server(entry.tmux.as_ref().map(|place| place.socket.clone()));
        // With no server there are no panes, and any other failure shows again below.
        let existing = server.panes(&["list-panes", "-a"]).unwrap_or_default();
        let caller = caller::locate(None);
        let is_free = |pane: &&Pane| {
            let is_callers = caller.from_socket == server.0 && caller.from_pane == Some(pane.id.as_str().into());
            !is_callers && !self.used.contains(&(server.clone(), pane.id.clone())) && pane.is_idle()
        };
        let recreated = existing.iter().filter(|pane| pane.stands_for(entry)).find(is_free).cloned();
        let old_place = format!("{}:{}", place.session, place.window_index);
        let pane = match recreated {
            Some(_) if self.dry_run => return Ok(Berth { place: format!("its pane in {old_place}"), shell: None }),
            None if self.dry_run => return Ok(Berth { place: format!("a new pane in {old_place}"), shell: None }),
            Some(pane) => pane,
            None => self.make(&server, &place, &entry.cwd, &existing)?,
        };
        self.used.insert((server, pane.id.clone()));
        Ok(Berth { place: format!("{}:{}.{}", pane.session, pane.window_index, pane.index), shell: Some(pane) })
    }

    fn make(&mut self, server: &Server, place: &TmuxPlace, cwd: &str, existing: &[Pane]) -> anyhow::Result<Pane> {
        let start = ["-d", "-P", "-c", &tmux_literal(cwd)];
        let window = (server.clone(), place.session.clone(), place.window_index);
        if let Some(sibling) = self.made.get(&window).filter(|_| !place.pane.as_str().is_empty())
            && let Ok(pane) = server.new_pane(&[&["split-window", "-h", "-t", sibling], &start[..]].concat(), &[])
        {
            server.run(&[&["select-layout", "-E", "-t", &pane.id]])?;
            return Ok(pane);
        }

        let name = tmux_literal(&place.session);
        let mut pane = match existing.iter().find(|pane| pane.session == place.session) {
            Some(other) => server
                .new_pane(&[&["new-window", "-t", &format!("{}:", other.session_id)], &start[..]].concat(), &[])?,
            None => {
                server.prepare()?;
                // In the same call, before tmux can end a session that nobody is attached to.
                let survive = ["if", "-F", "#{m/r:^(0|off)$,#{destroy-unattached}}", "", "set destroy-unattached off"];
                server.new_pane(&[&["new-session", "-s", &name], &start[..]].concat(), &survive)?
            }
        };
        // Refused if the number is taken, or is the window's already.
        let old_number = format!("{}:{}", pane.session_id, place.window_index);
        if server.run(&[&["move-window", "-d", "-s", &pane.id, "-t", &old_number]]).is_ok() {
            pane.window_index = place.window_index;
        }
        if place.named_by != Namer::Tmux {
            server.run(&[&["rename-window", "-t", &pane.id, "--", &tmux_literal(&place.window)]])?;
        }
        if place.named_by == Namer::Pictl {
            server.run(&[&["set", "-w", "-t", &pane.id, "--", "@pictl_window_name", &place.window]])?;
        }
        self.made.insert(window, pane.id.clone());
        Ok(pane)
    }
}

impl Pane {
    /// Whether it has the session name, the numbers and the folder that an entry's pane had.
    pub fn stands_for(&self, entry: &RestoreEntry) -> bool {
        let real = |folder: &str| Path::new(folder).canonicalize().ok();
        entry.tmux.as_ref().is_some_and(|was| {
            (Some(&was.socket), &was.session, was.window_index, was.pane_index)
                == (self.server.0.as_ref(), &self.session, self.window_index, self.index)
        }) && real(&self.cwd).is_some_and(|folder| Some(folder) == real(&entry.cwd))
    }

    /// Whether it runs a shell, and the shell has no child.
    pub fn is_idle(&self) -> bool {
        use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
        let Ok(mut system) = System::new() else { return false };
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
        let shell = sysinfo::Pid::from_u32(self.shell);
        let name = system.process(shell).map(|shell| shell.name().to_string_lossy()).unwrap_or_default();
        let is_a_shell =
            ["bash", "zsh", "fish", "sh", "dash", "ksh", "tcsh", "nu"].contains(&name.trim_start_matches('-'));
        is_a_shell && system.processes().values().all(|process| process.parent() != Some(shell))
    }
}

impl Server {
    pub fn run(&self, commands: &[&[&str]]) -> anyhow::Result<String> {
        let mut tmux = Command::new("tmux");
        // A server that this starts hands its environment to every pane.
        tmux.arg("-u").args(self.0.iter().flat_map(|socket| ["-S", socket])).env_remove("PICTL_PARENT");
        for command in commands.iter().filter(|command| !command.is_empty()) {
            tmux.args(command.iter().map(|argument| tmux_argument(argument).into_owned())).arg(";");
        }
        program::output(&mut tmux, DEADLINE)
    }

    /// The panes that `command` prints when it is given a format.
    pub fn panes(&self, command: &[&str]) -> anyhow::Result<Vec<Pane>> {
        self.panes_then(command, &[])
    }

    fn new_pane(&self, command: &[&str], then: &[&str]) -> anyhow::Result<Pane> {
        self.panes_then(command, then)?.pop().context("tmux made no pane")
    }

    fn panes_then(&self, command: &[&str], then: &[&str]) -> anyhow::Result<Vec<Pane>> {
        // Folders and names may hold tabs and line breaks.
        let mark = format!("<{}>", std::process::id());
        let format: String = FIELDS.iter().map(|field| format!("#{{{field}}}{mark}")).collect();
        let answer = self.run(&[&[command, &["-F", &format]].concat(), then])?;
        let values: Vec<&str> = answer.split(&mark).collect();
        let pane = |&[id, shell, tty, index, cwd, window_index, session_id, session]: &[&str; 8]| {
            Some(Pane {
                server: self.clone(),
                id: id.trim().into(),
                shell: shell.parse().ok()?,
                tty: tty.into(),
                index: index.parse().ok()?,
                cwd: cwd.into(),
                window_index: window_index.parse().ok()?,
                session_id: session_id.into(),
                session: session.into(),
            })
        };
        Ok(values.as_chunks().0.iter().filter_map(pane).collect())
    }

    /// A reboot takes the socket's folder with it.
    fn prepare(&self) -> anyhow::Result<()> {
        let Some(folder) = self.0.as_deref().map(Path::new).and_then(Path::parent) else { return Ok(()) };
        let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        made.with_context(|| format!("cannot make {} for tmux's socket", folder.display()))
    }
}

/// For a Pi that was not in tmux: a window of its own, in a session named after its folder.
fn place_for(cwd: &str) -> TmuxPlace {
    let folder = Path::new(cwd).file_name().map_or("pi".into(), |name| name.to_string_lossy());
    TmuxPlace {
        socket: String::new(),
        server_pid: 0,
        session: folder.replace(|c: char| !c.is_alphanumeric() && c != '-', "_"),
        window_index: 1,
        window: String::new(),
        named_by: Namer::Tmux,
        pane: "".into(),
        pane_index: 0,
    }
}
