//! Everything going wrong at random, with 200 subscribers.
//!
//! `PICTL_SOAK_ROUNDS` makes it longer, and `PICTL_SOAK_SEED` different.

use std::collections::BTreeMap;
use std::fs;

use crate::support::*;

const READERS: usize = 150;
const DEAF: usize = 50;
const STEPS_A_ROUND: usize = 6;
const STATES: [&str; 4] = ["waiting/editor", "waiting/dialog", "running/tool", "stopped/cancelled"];

/// Each row's state and place, by id.
type Picture = BTreeMap<String, String>;

struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % sides
    }
}

struct Actor {
    fake: Fake,
    pane: Option<Pane>,
    suspended: bool,
}

struct Subscriber {
    socket: Socket,
    picture: Picture,
    seq: u64,
}

struct World {
    sandbox: Sandbox,
    servers: [Tmux; 2],
    actors: Vec<Actor>,
    daemon: Process,
    subscribers: Vec<Subscriber>,
}

fn sketch(row: &Value) -> (String, String) {
    (row["id"].as_str().unwrap().into(), format!("{} {} {}", state(row), row["tmux"]["pane"], row["tmux"]["window_id"]))
}

impl Subscriber {
    fn new(sandbox: &Sandbox) -> Self {
        let mut socket = sandbox.connect();
        let snapshot = socket.subscribe();
        let picture = snapshot["instances"].as_array().unwrap().iter().map(sketch).collect();
        Self { socket, picture, seq: snapshot["seq"].as_u64().unwrap() }
    }

    /// Folds in all that was sent before the answer to a request.
    fn catch_up(&mut self) -> &Picture {
        self.socket.request("hello", json!({}));
        while let Some(change) = self.socket.receive().unwrap().get("params") {
            assert!(std::mem::replace(&mut self.seq, change["seq"].as_u64().unwrap()) < self.seq);
            for id in change["removed"].as_array().unwrap() {
                assert!(self.picture.remove(id.as_str().unwrap()).is_some(), "{id} was never announced");
            }
            self.picture.extend(change["updated"].as_array().unwrap().iter().map(sketch));
        }
        &self.picture
    }
}

impl World {
    fn start_daemon(sandbox: &Sandbox) -> (Process, Vec<Subscriber>) {
        let daemon = sandbox.spawn(sandbox.command("sh").args(["-c", "ulimit -Sn 256 && exec pid --detached"]));
        sandbox.daemon_pid();
        (daemon, (0..READERS + DEAF).map(|_| Subscriber::new(sandbox)).collect())
    }

    fn step(&mut self, dice: &mut Dice) {
        let server = self.servers[dice.roll(2)].clone();
        let at = dice.roll(self.actors.len().max(1));
        match (dice.roll(16), self.actors.get_mut(at)) {
            (0..4, _) | (_, None) => {
                let pane = (dice.roll(3) > 0).then(|| server.window("work"));
                let fake = pane.iter().fold(self.sandbox.fake(), |fake, pane| fake.in_pane(pane)).start();
                self.actors.push(Actor { fake, pane, suspended: false });
            }
            (4..7, Some(actor)) => {
                for _ in 0..20 {
                    // Long enough to fill the sockets of those who never read.
                    actor.fake.record["name"] = "n".repeat(dice.roll(8000)).into();
                    actor.fake.set_state(STATES[dice.roll(STATES.len())]);
                }
            }
            (7, Some(actor)) => {
                actor.suspended = !actor.suspended;
                signal(actor.fake.pid, if actor.suspended { Signal::STOP } else { Signal::CONT });
            }
            (8, _) => self.actors.swap_remove(at).fake.kill(),
            (9, _) => {
                let mut leaving = self.actors.swap_remove(at).fake;
                let _ = fs::remove_file(leaving.record_path());
                leaving.kill();
            }
            (10, Some(Actor { pane, .. })) => {
                pane.iter().for_each(|pane| {
                    drop(pane.tmux.run(["join-pane", "-d", "-s", &pane.id, "-t", &pane.tmux.window("other").id]))
                });
            }
            (11, _) => {
                server.window("work");
                let is_on_it =
                    |actor: &mut Actor| actor.pane.as_ref().is_some_and(|pane| pane.tmux.socket == server.socket);
                for mut actor in self.actors.extract_if(.., is_on_it) {
                    actor.fake.kill();
                }
                server.kill();
            }
            (12, _) => {
                server.window("work");
                let pid = server.pid();
                signal(pid, Signal::STOP);
                wait_until("the hang to be named", || self.sandbox.problems(), |problems| !problems.is_empty());
                signal(pid, Signal::CONT);
            }
            (13, _) => {
                self.sandbox.kill_daemon();
                self.subscribers.clear();
                (self.daemon, self.subscribers) = Self::start_daemon(&self.sandbox);
            }
            (14, _) => {
                fs::remove_dir_all(self.sandbox.live_dir()).unwrap();
                for actor in &mut self.actors {
                    actor.fake.update(json!({}));
                }
            }
            _ => {
                fs::remove_file(self.sandbox.socket_path()).unwrap();
                assert_eq!(self.sandbox.daemon_pid(), self.daemon.pid());
            }
        }
    }

    fn truth(&self) -> Picture {
        let row = |Actor { fake, pane, suspended }: &Actor| {
            let mut row = fake.record.clone();
            row["tmux"] =
                json!(pane.as_ref().map(|pane| json!({"pane": pane.id, "window_id": pane.format("#{window_id}")})));
            if *suspended {
                (row["status"], row["reason"]) = (json!("stopped"), json!("suspended"));
            }
            sketch(&row)
        };
        self.actors.iter().map(row).collect()
    }

    fn check(&mut self) {
        let truth = self.truth();
        let list = || (self.sandbox.rows().iter().map(sketch).collect::<Picture>(), self.sandbox.problems());
        wait_until(&format!("{truth:#?}"), list, |(list, problems)| *list == truth && problems.is_empty());
        for subscriber in &mut self.subscribers[..READERS] {
            wait_until("a folded stream", || subscriber.catch_up().clone(), |folded| *folded == truth);
        }

        let daemon = self.daemon.pid();
        if cfg!(target_os = "linux") {
            let descriptors = || fs::read_dir(format!("/proc/{daemon}/fd")).unwrap().count();
            wait_until("descriptors to be closed", descriptors, |open| {
                *open <= READERS + DEAF + self.actors.len() + 16
            });
        }
        let children = || self.sandbox.run(self.sandbox.command("pgrep").args(["-P", &daemon.to_string()])).stdout;
        wait_until("no child, live or dead", children, String::is_empty);
        assert!(process::peak_memory_kib(daemon) < 48_000);
        assert!(fs::metadata(self.sandbox.pictl_home().join("state/pid.log")).unwrap().len() <= 1024 * 1024);
    }
}

#[test]
fn after_every_quiet_moment_the_list_is_the_truth_and_each_stream_is_the_list() {
    let setting = |name: &str, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut dice = Dice(setting("PICTL_SOAK_SEED", 1));
    let sandbox = Sandbox::bare();
    let (daemon, subscribers) = World::start_daemon(&sandbox);
    let servers = [sandbox.tmux(), sandbox.tmux_named("second")];
    let mut world = World { sandbox, servers, actors: Vec::new(), daemon, subscribers };
    // More than the soft limit has descriptors for, with the subscribers.
    let crowd = (0..60).map(|_| Actor { fake: world.sandbox.fake().start(), pane: None, suspended: false });
    world.actors = crowd.collect();
    world.check();
    for mut actor in world.actors.drain(4..) {
        actor.fake.kill();
    }

    for round in 0..setting("PICTL_SOAK_ROUNDS", 10) {
        for _ in 0..STEPS_A_ROUND {
            world.step(&mut dice);
        }
        world.check();
        eprintln!(
            "round {round}: {} instances, peak {} KiB",
            world.actors.len(),
            process::peak_memory_kib(world.daemon.pid())
        );
    }
    let truth = world.truth();
    for subscriber in &mut world.subscribers[READERS..] {
        wait_until("a late reader's stream", || subscriber.catch_up().clone(), |folded| *folded == truth);
    }
}

#[test]
#[ignore = "needs root, to be another user"]
fn another_user_is_refused_even_when_the_modes_are_loosened_and_so_is_their_home() {
    use std::os::unix::fs::{PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::bare();
    let mut daemon = sandbox.start_daemon();
    for path in sandbox.socket_path().ancestors().take_while(|path| path.starts_with(sandbox.path(""))) {
        fs::set_permissions(path, fs::Permissions::from_mode(if path.is_dir() { 0o755 } else { 0o777 })).unwrap();
    }
    let ask = r#"use IO::Socket::UNIX; $SIG{PIPE} = "IGNORE"; my $s = IO::Socket::UNIX->new(Peer => $ARGV[0]) or die $!;
        print $s qq({"jsonrpc":"2.0","id":1,"method":"hello"}\n); print scalar <$s>"#;
    let ask_as = |uid| {
        sandbox
            .run(sandbox.command("perl").args(["-e", ask]).arg(sandbox.socket_path()).current_dir("/").uid(uid))
            .success()
    };

    assert!(ask_as(0).stdout.contains("protocol"));
    assert_eq!(ask_as(NOBODY).stdout, "");
    signal(daemon.pid(), Signal::TERM);
    assert!(daemon.finish().stderr.contains("refused a client"));

    chown(sandbox.pictl_home(), Some(NOBODY), None).unwrap();
    for program in ["pictl", "pid"] {
        assert!(sandbox.run(&mut sandbox.command(program)).stderr.contains("belongs to another user"));
    }
}
