//! Keeps one writer running for each agent's shared server, with the command that set-up has stored.
//!
//! A writer holds a locked file as its standard input, and that file has its pid. So a later daemon finds it there.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use pictl_agents::Agent;
use pictl_os::process::{self, Process};
use pictl_os::{socket, subprocess};
use pictl_protocol::home::Home;
use pictl_protocol::ids::Pid;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::set_up::{SetUp, SharedWriter, VERSION};
use pictl_protocol::versioned;
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep};

use super::process_exit::exited;
use crate::blocking::read_paths;
use crate::problems::Problems;

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(5 * 60);
/// A writer that has lasted this long was not failing from its start.
const STEADY_AFTER: Duration = Duration::from_secs(60);
const MAX_PID_BYTES: u64 = 16;

pub struct SharedWriters {
    home: Home,
    problems: Rc<Problems>,
    /// The names of the agents for which [`keep_running`](Self::keep_running) is under way.
    kept: RefCell<HashSet<&'static str>>,
}

impl SharedWriters {
    pub fn new(home: &Home, problems: &Rc<Problems>) -> Rc<Self> {
        Rc::new(Self { home: home.clone(), problems: problems.clone(), kept: RefCell::default() })
    }

    /// Call with each tick. While a writer runs, this does nothing.
    pub fn start_missing(self: &Rc<Self>) {
        for &agent in Agent::ALL.iter().filter(|agent| agent.about().watched_server.is_some()) {
            if self.kept.borrow_mut().insert(agent.name()) {
                spawn_local(self.clone().keep_running(agent));
            }
        }
    }

    /// The writer that runs for `agent`, whichever daemon has started it.
    #[expect(clippy::disallowed_methods, reason = "this path is in the home")]
    pub fn running(&self, agent: Agent) -> Option<Process> {
        let file = File::open(self.home.writer_lock(agent.name())).ok()?;
        file.try_lock().err()?;
        let pid: Pid = io::read_to_string(file.take(MAX_PID_BYTES)).ok()?.parse().ok()?;
        process::find(pid)
    }

    /// Ends once there is no server to write for.
    async fn keep_running(self: Rc<Self>, agent: Agent) {
        let subject = format!("shared writer/{}", agent.name());
        let mut pause = FIRST_PAUSE;
        while let Some(writer) = self.wanted(agent).await {
            let began = Instant::now();
            self.problems.set(&subject, None);
            let outcome = self.run(agent, &writer).await;
            pause = if began.elapsed() > STEADY_AFTER { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
            let Err(cause) = outcome else { break };
            let (kind, name, program) = (agent.kind(), agent.name(), writer.program.display());
            let message = format!(
                "a {kind} that you start yourself has no status, because {program} has failed ({cause}); \
                 run: pictl setup --agent {name}"
            );
            self.problems.set(&subject, Some(Problem::new(Source::Processes, ProblemKind::Failed, message)));
            self.pause(pause, agent, &writer).await;
        }
        self.problems.set(&subject, None);
        self.kept.borrow_mut().remove(agent.name());
    }

    /// A new set-up or the server's end cuts it short.
    async fn pause(&self, length: Duration, agent: Agent, failed: &SharedWriter) {
        let began = Instant::now();
        while began.elapsed() < length && self.wanted(agent).await.as_ref() == Some(failed) {
            sleep(FIRST_PAUSE).await;
        }
    }

    /// The agent's writer, if it has been set up and a server of this user's listens.
    async fn wanted(&self, agent: Agent) -> Option<SharedWriter> {
        let writer = versioned::load::<SetUp>(&self.home.agent_marker(agent.name()), VERSION).ok()??.writer?;
        let link = writer.socket.clone();
        let listens = read_paths(move |disk| {
            // The link's own path may be too long for a socket's.
            let server = disk.real_path(&link).and_then(|path| disk.call(&path, || socket::listener(&path)));
            Ok(server.is_ok_and(|server| server.is_our_user))
        });
        listens.await.ok()?.then_some(writer)
    }

    /// Awaits the end of the writer, after starting it unless it runs.
    #[expect(clippy::disallowed_methods, reason = "this path is in the home")]
    async fn run(&self, agent: Agent, writer: &SharedWriter) -> io::Result<()> {
        if let Some(earlier) = self.running(agent) {
            exited(earlier).await;
            return Ok(());
        }
        let mut lock =
            File::options().create(true).append(true).mode(0o600).open(self.home.writer_lock(agent.name()))?;
        lock.try_lock()?;
        lock.set_len(0)?;
        let mut command = Command::new(&writer.program);
        command.args(&writer.arguments).env("PICTL_HOME", self.home.root()).current_dir("/");
        command.stdin(lock.try_clone()?).stdout(Stdio::null()).stderr(Stdio::null());
        subprocess::without_terminal(&mut command);
        let mut child = tokio::process::Command::from(command).spawn()?;
        write!(lock, "{}", child.id().unwrap_or_default())?;
        drop(lock);
        let status = child.wait().await?;
        if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
    }
}
