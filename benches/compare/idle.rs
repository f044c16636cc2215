//! What pictl costs real agents that are idle, beside a Pi whose only extension is a heartbeat.

use std::collections::BTreeSet;
use std::thread::sleep;
use std::time::Duration;

use crate::git;
use crate::measure::{Samples, cpu_ms, process_tree, report};
use crate::support::agents::{Kind, again_offline};
use crate::support::*;

/// Tells the copy of this program that runs offline that the table has begun.
pub const NO_HEADING: &str = "no-heading";
const WINDOW: Duration = Duration::from_secs(30);
const PIS: usize = 5;
const WINDOWS: usize = 7;
const HEARTBEAT: &str = r#"
    import { utimesSync } from "node:fs";
    export default function (): void {
      setInterval(() => utimesSync(process.env.HOME + "/beat", new Date(), new Date()), 2000).unref();
    }"#;
/// Whether each is started as pictl starts it. That differs only for Codex, which then has a launcher.
const OTHERS: [(&str, Kind, bool); 5] = [
    ("Claude Code", Kind::Claude, false),
    ("OpenCode 1", Kind::OpenCode, false),
    ("OpenCode 2", Kind::OpenCode2, false),
    ("Codex that pictl starts", Kind::Codex, true),
    ("Codex that is typed", Kind::Codex, false),
];

/// An agent in a home of its own.
struct Subject {
    sandbox: Sandbox,
    /// The agent, and any server or writer that is not below it.
    roots: Vec<u32>,
    used: Samples,
}

pub fn run() {
    if let Some(mut command) = again_offline() {
        command.env("PICTL_PROGRAMS", programs::current_programs()).args(["idle", NO_HEADING]);
        return assert!(command.status().unwrap().success());
    }
    pis();
    others();
}

fn pis() {
    let mut pis: Vec<_> = (0..PIS).flat_map(|_| [pi(true), pi(false)]).collect();
    sleep(WINDOW);
    // Node collects its garbage in one of the first, with or without pictl.
    for since_start in ["half a minute", "one minute", "one and a half minutes"] {
        measure(&mut pis.iter_mut().collect::<Vec<_>>());
        let [ours, bare] =
            [0, 1].map(|first| Samples(pis[first..].iter_mut().step_by(2).flat_map(|pi| pi.used.0.pop()).collect()));
        let measure = format!("an idle Pi's CPU in 30 s, {since_start} after its start");
        report(&measure, "ms", ours.median(), ("a bare heartbeat", bare.median()), Some(1.5));
    }
    pis.iter().for_each(|pi| assert_eq!(pi.processes().len(), 1, "an idle Pi has no helper"));
    pis.iter().step_by(2).for_each(Subject::assert_is_listed);
}

fn others() {
    let mut pairs = OTHERS.map(|(_, kind, by_pictl)| [true, false].map(|is_ours| other(kind, by_pictl, is_ours)));
    let mut heartbeat = pi(false);
    // These go on loading and collecting garbage for longer than Pi does.
    sleep(3 * WINDOW);
    for _ in 0..WINDOWS {
        measure(&mut pairs.iter_mut().flatten().chain([&mut heartbeat]).collect::<Vec<_>>());
    }
    for ((name, ..), [ours, plain]) in OTHERS.iter().zip(&pairs) {
        let (with, without) = (ours.used.median(), plain.used.median());
        let measure = format!("added to an idle {name}, which uses {without:.0} ms itself");
        report(&measure, "ms", with - without, ("a bare heartbeat", heartbeat.used.median()), Some(3.0));
        ours.assert_is_listed();
    }
}

/// All of them share one window.
fn measure(subjects: &mut [&mut Subject]) {
    let used = |subject: &&mut Subject| subject.processes().into_iter().map(cpu_ms).sum::<f64>();
    let before: Vec<_> = subjects.iter().map(used).collect();
    sleep(WINDOW);
    let after: Vec<_> = subjects.iter().map(used).collect();
    for (at, subject) in subjects.iter_mut().enumerate() {
        subject.used.0.push(after[at] - before[at]);
    }
}

fn pi(is_ours: bool) -> Subject {
    let sandbox = with_repository(is_ours);
    let pi = if is_ours {
        sandbox.pi()
    } else {
        sandbox.write("home/beat", "");
        sandbox.pi().without_extension().args(["-e".into(), sandbox.write("heartbeat.ts", HEARTBEAT)])
    };
    let roots = vec![pi.in_pane(&sandbox.tmux().window("work")).pid];
    Subject { sandbox, roots, used: Samples::default() }
}

fn other(kind: Kind, by_pictl: bool, is_ours: bool) -> Subject {
    let sandbox = with_repository(is_ours);
    let pane = sandbox.tmux().window("work");
    if is_ours {
        sandbox.set_up_agent(kind);
    } else {
        sandbox.install_agent(kind);
    }
    if kind == Kind::OpenCode2 && !is_ours {
        // The other's server has the usual port.
        sandbox.run(sandbox.command("opencode").args(["service", "set", "port", "49375"])).success();
    }
    let agent = if by_pictl && is_ours {
        sandbox.start_agent(kind, &pane, &[])
    } else {
        sandbox.launch_agent(kind, &pane, &[])
    };
    agent.wait_editor();
    let mut roots = vec![agent.pid];
    if is_ours {
        agent.wait_ready();
    }
    match kind {
        Kind::OpenCode2 => roots.push(sandbox.opencode_server()),
        Kind::Codex if !is_ours => roots.push(sandbox.codex_server()),
        Kind::Codex if !by_pictl => roots.extend([sandbox.codex_server(), sandbox.codex_writer()]),
        _ => {}
    }
    Subject { sandbox, roots, used: Samples::default() }
}

fn with_repository(is_ours: bool) -> Sandbox {
    let sandbox = Sandbox::bare();
    git::make_empty_repository(&sandbox);
    if is_ours {
        sandbox.setup();
        sandbox.pictl(["daemon", "start"]).success();
    }
    sandbox
}

impl Subject {
    fn processes(&self) -> BTreeSet<u32> {
        self.roots.iter().copied().flat_map(process_tree).collect()
    }

    fn assert_is_listed(&self) {
        assert_eq!(self.sandbox.rows().iter().map(state).collect::<Vec<_>>(), ["waiting/editor"]);
    }
}
