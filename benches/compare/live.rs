//! The live list, at 20, 200 and 2,000 instances.

use std::fs::{self, File};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::atm::Atm;
use crate::fake_pis::FakePis;
use crate::measure::{Samples, cpu_ms, interleave, ms_since, report, resident_mib, time};
use crate::support::*;
use crate::{dashboard, sessions};

/// The size that the targets are set for.
const TARGET_SIZE: usize = 200;
const IDLE: Duration = Duration::from_secs(30);
const KILLS: usize = 9;
const PANES: &str =
    "#{session_id} #{window_id} #{pane_id} #{pane_pid} #{session_name} #{window_name} #{pane_current_path}";

struct Bench {
    sandbox: Sandbox,
    count: usize,
    daemon: Process,
    atm: Atm,
    pis: FakePis,
}

pub fn run() {
    let [_, smaller, larger] = [20, TARGET_SIZE, 2000].map(|count| Bench::start(count).run());
    for (at, (measure, unit, most)) in
        [("list", "ms", 10.0), ("memory", "MiB", 10.0), ("change", "ms", 2.0)].into_iter().enumerate()
    {
        report(&format!("{measure} at 2,000"), unit, larger[at], ("at 200", smaller[at]), Some(most));
    }
}

impl Bench {
    fn start(count: usize) -> Self {
        let sandbox = Sandbox::bare();
        let mut atm = Atm::start(&sandbox);
        let daemon = sandbox.start_daemon();
        let pis = FakePis::start(&sandbox, count);
        for record in &pis.records {
            atm.add(record);
        }
        let located =
            || sandbox.rows().iter().filter(|row| row["tmux"].is_object() && row["status"] == "waiting").count();
        wait_until("our rows", located, |rows| *rows == count);
        wait_until(
            "ATM's rows",
            || sandbox.run(&mut atm.list()).json().as_array().unwrap().len(),
            |rows| *rows == count,
        );
        Self { sandbox, count, daemon, atm, pis }
    }

    /// Returns the list's time, the memory and a change's time.
    fn run(mut self) -> [f64; 3] {
        let list = self.lists();
        let mut ours = self.sandbox.connect();
        let mut theirs = self.atm.subscribe();
        ours.subscribe();
        self.idle();
        let change = self.changes(&mut ours, &mut theirs);
        let memory = self.memory("daemon memory");
        if self.count == TARGET_SIZE {
            sessions::fill(&self.sandbox, "app", 1000);
            self.sandbox.pictl(["sessions", "--search", sessions::RARE]).success();
            self.memory("daemon memory after searching 200 MB");
            dashboard::run(&self.sandbox);
        }
        self.kills(&mut ours, &mut theirs);
        [list, memory, change]
    }

    fn lists(&self) -> f64 {
        let run = |program: &str, args: &[&str]| time(self.sandbox.command(program).args(args));
        let ls = || run(env!("CARGO_BIN_EXE_pictl"), &["ls", "--json"]);
        let by_hand =
            || run("tmux", &["list-panes", "-a", "-F", PANES]) + run("ps", &["-axo", "pid,ppid,stat,comm,args"]);
        // One in some hundred has to ask tmux, which a median does not show.
        let [fresh, atm, floor] =
            interleave(100, [&mut || ls(), &mut || time(&mut self.atm.list()), &mut || run("/bin/true", &[])]);
        let after_a_pause = |trial: &dyn Fn() -> f64| {
            sleep(Duration::from_millis(1100));
            trial()
        };
        let [baseline, asking] = interleave(15, [&mut || after_a_pause(&by_hand), &mut || after_a_pause(&ls)]);
        self.report("`ls --json`, tmux answer fresh", "ms", fresh.median(), ("ATM", atm.median()), 0.4);
        report(&format!("the same, {}", self.count), "ms", fresh.median(), ("`/bin/true`", floor.median()), None);
        self.report("`ls --json`, tmux asked", "ms", asking.median(), ("tmux + ps", baseline.median()), 0.5);
        fresh.median()
    }

    /// The tmux server's processor time counts as the daemon's.
    fn idle(&self) {
        let used = || [cpu_ms(self.daemon.pid()) + cpu_ms(self.pis.tmux_pid), cpu_ms(self.atm.daemon.pid())];
        // Threads that have been idle for ten seconds end, and take their counts with them.
        sleep(Duration::from_secs(11));
        let before = used();
        sleep(IDLE);
        let after = used();
        self.report("idle CPU in 30 s", "ms", after[0] - before[0], ("ATM", after[1] - before[1]), 0.1);
    }

    fn changes(&mut self, ours: &mut Socket, theirs: &mut Socket) -> f64 {
        let mut notified = Samples::default();
        let mut atm = Samples::default();
        for round in 0..300 {
            let agent = round / 2 % self.count;
            let working = round % 2 == 0;
            let record = &mut self.pis.records[agent];
            record["status"] = json!(if working { "running" } else { "waiting" });
            record["reason"] = json!(if working { "tool" } else { "editor" });
            let draft = self.sandbox.write(self.sandbox.live_dir().join(".draft"), record.to_string());
            let path = self.sandbox.record_path(record);
            // Else the rename would first flush the new file and free the old, which is the writer's time.
            let _held = [&draft, &path].map(|file| File::open(file).inspect(|file| file.sync_all().unwrap()).unwrap());
            sleep(Duration::from_millis(10));
            let start = Instant::now();
            fs::rename(draft, path).unwrap();
            ours.updates_until(|row| row["id"] == record["id"] && row["status"] == record["status"]);
            notified.0.push(ms_since(start));

            sleep(Duration::from_millis(10));
            let start = Instant::now();
            self.atm.tell(agent, if working { "agent_start" } else { "agent_end" });
            let is_it = |session: &Value| {
                session["id"] == record["id"] && session["status"] == if working { "working" } else { "idle" }
            };
            while !is_it(&theirs.receive().unwrap()["session"]) {}
            atm.0.push(ms_since(start));
        }
        self.report("change to subscriber, median", "ms", notified.median(), ("ATM", atm.median()), 1.0);
        self.report("change to subscriber, p95", "ms", notified.quantile(0.95), ("ATM", atm.quantile(0.95)), 1.0);
        notified.median()
    }

    fn memory(&self, measure: &str) -> f64 {
        let ours = resident_mib(self.daemon.pid());
        self.report(measure, "MiB", ours, ("ATM", resident_mib(self.atm.daemon.pid())), 1.0);
        ours
    }

    fn kills(&self, ours: &mut Socket, theirs: &mut Socket) {
        let mut gone = Samples::default();
        let mut atm = Samples::default();
        for (n, record) in self.pis.records.iter().take(KILLS).enumerate() {
            // Evenly over the two seconds between ATM's checks.
            sleep(Duration::from_secs(2).mul_f64((n as f64 + 0.5) / KILLS as f64));
            let start = Instant::now();
            signal(record["pid"].as_u64().unwrap() as u32, Signal::KILL);
            while ours.notification("instances.changed")["removed"][0] != record["id"] {}
            gone.0.push(ms_since(start));
            while theirs.receive().unwrap()["session_id"] != record["id"] {}
            atm.0.push(ms_since(start));
        }
        self.report("SIGKILL to row gone", "ms", gone.median(), ("ATM", atm.median()), 0.01);
    }

    fn report(&self, measure: &str, unit: &str, ours: f64, baseline: (&str, f64), target: f64) {
        let target = (self.count == TARGET_SIZE).then_some(target);
        report(&format!("{measure}, {}", self.count), unit, ours, baseline, target);
    }
}
