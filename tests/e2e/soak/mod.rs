//! Everything going wrong at random, with 200 subscribers.
//!
//! `PICTL_SOAK_ROUNDS` makes it longer, and `PICTL_SOAK_SEED` different.

mod faults;
mod verbs;

use std::collections::BTreeMap;
use std::fs;

use crate::support::*;

const READERS: usize = 150;
const NON_READERS: usize = 50;
const STEPS_PER_ROUND: usize = 10;
const STATES: [&str; 4] = ["waiting/editor", "waiting/dialog", "running/tool", "stopped/cancelled"];

/// Each row's state and place, by id.
type Summaries = BTreeMap<String, String>;

/// A linear congruential generator, so that a seed gives the same run everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }
}

#[derive(Clone, Copy)]
enum Event {
    Start,
    ChangeState,
    SuspendOrContinue,
    Crash,
    Quit,
    MovePane,
    KillTmux,
    HangTmux,
    KillDaemon,
    DeleteRegistry,
    DeleteSocket,
}

impl Event {
    /// Starts and changes are the likeliest, so that the list does not run empty.
    fn pick(random: &mut Random) -> Self {
        match random.below(16) {
            0..4 => Self::Start,
            4..7 => Self::ChangeState,
            7 => Self::SuspendOrContinue,
            8 => Self::Crash,
            9 => Self::Quit,
            10 => Self::MovePane,
            11 => Self::KillTmux,
            12 => Self::HangTmux,
            13 => Self::KillDaemon,
            14 => Self::DeleteRegistry,
            _ => Self::DeleteSocket,
        }
    }
}

struct Instance {
    fake: Fake,
    pane: Option<Pane>,
    suspended: bool,
}

struct Subscriber {
    socket: Socket,
    summaries: Summaries,
    seq: u64,
}

struct Soak {
    sandbox: Sandbox,
    servers: [Tmux; 2],
    instances: Vec<Instance>,
    daemon: Process,
    subscribers: Vec<Subscriber>,
    /// Most of this is the program's own code, which differs from build to build.
    first_peak_kib: u64,
}

fn summarise(row: &Value) -> (String, String) {
    (row["id"].as_str().unwrap().into(), format!("{} {} {}", state(row), row["tmux"]["pane"], row["tmux"]["window_id"]))
}

impl Instance {
    fn change_state(&mut self, random: &mut Random) {
        for _ in 0..20 {
            // Long enough to fill the sockets of those who never read.
            self.fake.record["name"] = "n".repeat(random.below(8000)).into();
            self.fake.set_state(STATES[random.below(STATES.len())]);
        }
    }
}

impl Subscriber {
    fn new(sandbox: &Sandbox) -> Self {
        let mut socket = sandbox.connect();
        let snapshot = socket.subscribe();
        let summaries = snapshot["instances"].as_array().unwrap().iter().map(summarise).collect();
        Self { socket, summaries, seq: snapshot["seq"].as_u64().unwrap() }
    }

    /// Applies every change that was sent before the answer to a request.
    fn catch_up(&mut self) -> &Summaries {
        self.socket.request("hello", json!({}));
        while let Some(change) = self.socket.receive().unwrap().get("params") {
            let seq = change["seq"].as_u64().unwrap();
            assert!(self.seq < seq);
            self.seq = seq;
            for id in change["removed"].as_array().unwrap() {
                assert!(self.summaries.remove(id.as_str().unwrap()).is_some(), "{id} was never announced");
            }
            self.summaries.extend(change["updated"].as_array().unwrap().iter().map(summarise));
        }
        &self.summaries
    }
}

impl Soak {
    fn start_daemon(sandbox: &Sandbox) -> (Process, Vec<Subscriber>) {
        let daemon = sandbox.spawn(sandbox.command("sh").args(["-c", "ulimit -Sn 256 && exec pid --detached"]));
        sandbox.daemon_pid();
        (daemon, (0..READERS + NON_READERS).map(|_| Subscriber::new(sandbox)).collect())
    }

    fn step(&mut self, random: &mut Random) {
        let server = self.servers[random.below(2)].clone();
        let at = random.below(self.instances.len().max(1));
        match (Event::pick(random), self.instances.get_mut(at)) {
            (Event::Start, _) | (_, None) => {
                let pane = (random.below(3) > 0).then(|| server.window("work"));
                let fake = pane.iter().fold(self.sandbox.fake(), |fake, pane| fake.in_pane(pane)).start();
                self.instances.push(Instance { fake, pane, suspended: false });
            }
            (Event::ChangeState, Some(instance)) => instance.change_state(random),
            (Event::SuspendOrContinue, Some(instance)) => {
                instance.suspended = !instance.suspended;
                signal(instance.fake.pid, if instance.suspended { Signal::STOP } else { Signal::CONT });
            }
            (Event::Crash, _) => self.instances.swap_remove(at).fake.kill(),
            (Event::Quit, _) => {
                let mut leaving = self.instances.swap_remove(at).fake;
                let _ = fs::remove_file(leaving.record_path());
                leaving.kill();
            }
            (Event::MovePane, Some(Instance { pane, .. })) => {
                if let Some(pane) = pane {
                    let destination = pane.tmux.window("other");
                    pane.tmux.run(["join-pane", "-d", "-s", &pane.id, "-t", &destination.id]);
                }
            }
            (Event::KillTmux, _) => {
                server.window("work");
                let is_on_it = |instance: &mut Instance| {
                    instance.pane.as_ref().is_some_and(|pane| pane.tmux.socket == server.socket)
                };
                for mut instance in self.instances.extract_if(.., is_on_it) {
                    instance.fake.kill();
                }
                server.kill();
            }
            (Event::HangTmux, _) => {
                server.window("work");
                let pid = server.pid();
                signal(pid, Signal::STOP);
                wait_until("the hang to be named", || self.sandbox.problems(), |problems| !problems.is_empty());
                signal(pid, Signal::CONT);
            }
            (Event::KillDaemon, _) => {
                self.sandbox.kill_daemon();
                self.subscribers.clear();
                (self.daemon, self.subscribers) = Self::start_daemon(&self.sandbox);
            }
            (Event::DeleteRegistry, _) => {
                fs::remove_dir_all(self.sandbox.live_dir()).unwrap();
                for instance in &mut self.instances {
                    instance.fake.update(json!({}));
                }
            }
            (Event::DeleteSocket, _) => {
                fs::remove_file(self.sandbox.socket_path()).unwrap();
                assert_eq!(self.sandbox.daemon_pid(), self.daemon.pid());
            }
        }
    }

    /// Starts a listed instance outside tmux. Returns its place among the instances.
    fn add_instance(&mut self, state: &str) -> usize {
        let fake = self.sandbox.fake().state(state).start();
        fake.wait_state(state);
        self.instances.push(Instance { fake, pane: None, suspended: false });
        self.instances.len() - 1
    }

    fn expected(&self) -> Summaries {
        let row = |Instance { fake, pane, suspended }: &Instance| {
            let mut row = fake.record.clone();
            row["tmux"] =
                json!(pane.as_ref().map(|pane| json!({"pane": pane.id, "window_id": pane.format("#{window_id}")})));
            if *suspended {
                row["status"] = json!("stopped");
                row["reason"] = json!("suspended");
            }
            summarise(&row)
        };
        self.instances.iter().map(row).collect()
    }

    fn check(&mut self) {
        let expected = self.expected();
        let list = || (self.sandbox.rows().iter().map(summarise).collect::<Summaries>(), self.sandbox.problems());
        wait_until(&format!("{expected:#?}"), list, |(list, problems)| *list == expected && problems.is_empty());
        for subscriber in &mut self.subscribers[..READERS] {
            wait_until("a reader's stream", || subscriber.catch_up().clone(), |seen| *seen == expected);
        }

        let daemon = self.daemon.pid();
        if cfg!(target_os = "linux") {
            let descriptors = || fs::read_dir(format!("/proc/{daemon}/fd")).unwrap().count();
            wait_until("descriptors to be closed", descriptors, |open| {
                *open <= READERS + NON_READERS + self.instances.len() + 16
            });
        }
        let children = || self.sandbox.run(self.sandbox.command("pgrep").args(["-P", &daemon.to_string()])).stdout;
        wait_until("no child, live or dead", children, String::is_empty);
        assert!(process::peak_memory_kib(daemon) < self.first_peak_kib + 20_000);
        assert!(fs::metadata(self.sandbox.pictl_home().join("state/pid.log")).unwrap().len() <= 1024 * 1024);
    }
}

#[test]
fn after_every_round_the_list_is_as_expected_and_each_stream_adds_up_to_it() {
    let setting = |name: &str, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut random = Random(setting("PICTL_SOAK_SEED", 1));
    let sandbox = verbs::sandbox();
    let (daemon, subscribers) = Soak::start_daemon(&sandbox);
    let servers = [sandbox.tmux(), sandbox.tmux_named("second")];
    let first_peak_kib = process::peak_memory_kib(daemon.pid());
    let mut soak = Soak { sandbox, servers, instances: Vec::new(), daemon, subscribers, first_peak_kib };
    // More than the soft limit has descriptors for, with the subscribers.
    let many = (0..60).map(|_| Instance { fake: soak.sandbox.fake().start(), pane: None, suspended: false });
    soak.instances = many.collect();
    soak.check();
    for mut instance in soak.instances.drain(4..) {
        instance.fake.kill();
    }

    for round in 0..setting("PICTL_SOAK_ROUNDS", 6) {
        for _ in 0..STEPS_PER_ROUND {
            soak.step(&mut random);
        }
        soak.check();
        soak.use_verbs(round, &mut random);
        // The faults are made and watched with tools that only Linux has.
        if cfg!(all(target_os = "linux", not(feature = "portable-processes"))) {
            soak.suffer_fault(round, &mut random);
        }
        soak.check();
        eprintln!(
            "round {round}: {} instances, peak {} KiB",
            soak.instances.len(),
            process::peak_memory_kib(soak.daemon.pid())
        );
    }
    let expected = soak.expected();
    for subscriber in &mut soak.subscribers[READERS..] {
        wait_until("a late reader's stream", || subscriber.catch_up().clone(), |seen| *seen == expected);
    }
}
