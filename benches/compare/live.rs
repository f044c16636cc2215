//! The live list, at 20, 200 and 2,000 instances.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::atm::Atm;
use crate::changes::{self, Subscribers};
use crate::fake_pis::FakePis;
use crate::measure::{Samples, cpu_ms, interleave, ms_since, report, resident_mib, time};
use crate::support::*;
use crate::{dashboard, git, sessions};

/// The size that the targets are set for.
const TARGET_SIZE: usize = 200;
const LARGEST_SIZE: usize = 2000;
const IDLE: Duration = Duration::from_secs(30);
/// The daemon gives freed memory back within this.
const SETTLING: Duration = Duration::from_secs(3);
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
    // One size is quicker, for whoever is tuning.
    if let Ok(size) = std::env::var("PICTL_BENCH_SIZE") {
        Bench::start(size.parse().expect("PICTL_BENCH_SIZE is a number of instances")).run();
        return;
    }
    let [_, smaller, larger] = [20, TARGET_SIZE, LARGEST_SIZE].map(|count| Bench::start(count).run());
    for (at, (measure, unit, most)) in
        [("list", "ms", 10.0), ("memory", "MiB", 10.0), ("change", "ms", 2.0), ("dashboard, one change", "ms", 3.0)]
            .into_iter()
            .enumerate()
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
        let is_whole =
            |row: &&Value| row["tmux"].is_object() && row["status"] == "waiting" && row["detail"].is_string();
        let located = || sandbox.rows().iter().filter(is_whole).count();
        wait_until("our rows", located, |rows| *rows == count);
        wait_until(
            "ATM's rows",
            || sandbox.run(&mut atm.list()).json().as_array().unwrap().len(),
            |rows| *rows == count,
        );
        Self { sandbox, count, daemon, atm, pis }
    }

    /// Returns the list's time, the memory, a change's time, and what a change costs the dashboard.
    fn run(mut self) -> [f64; 4] {
        let list = self.lists();
        if self.count == TARGET_SIZE {
            self.other_subscribers();
        }
        let mut subscribers = self.subscribe(json!({}));
        self.idle();
        let change = self.changes(&mut subscribers);
        let memory = self.memory("daemon memory");
        if self.count == TARGET_SIZE {
            sessions::fill(&self.sandbox, "app", 1000);
            self.sandbox.pictl(["sessions", "--search", sessions::RARE]).success();
            self.memory("daemon memory after searching 200 MB");
            self.large_diffs();
            self.memory("daemon memory after 12 diffs of 6 MB too");
            dashboard::run(&self.sandbox);
        }
        let redraw = dashboard::one_change(&self.sandbox, &mut self.pis);
        self.kills(&mut subscribers);
        if self.count == LARGEST_SIZE {
            self.list_while_all_die();
        }
        [list, memory, change, redraw]
    }

    fn lists(&self) -> f64 {
        let run = |program: &str, args: &[&str]| time(self.sandbox.command(program).args(args));
        let pictl = program("pictl");
        let ls = || run(pictl.to_str().unwrap(), &["ls", "--json"]);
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
        self.report("`ls --json`, tmux answer fresh", "ms", fresh.median(), ("ATM", atm.median()), 0.45);
        report(&format!("the same, {}", self.count), "ms", fresh.median(), ("`/bin/true`", floor.median()), None);
        self.report("`ls --json`, tmux asked", "ms", asking.median(), ("tmux + ps", baseline.median()), 0.5);
        fresh.median()
    }

    fn subscribe(&self, subscription: Value) -> Subscribers {
        let mut ours = self.sandbox.connect();
        ours.call("instances.subscribe", subscription);
        Subscribers { ours, atm: self.atm.subscribe() }
    }

    fn other_subscribers(&mut self) {
        let some_keys = json!({"keys": ["status", "reason", "attention", "name", "detail"]});
        for (name, subscription) in [("whole rows", &json!({})), ("five keys", &some_keys)] {
            let [ours, atm] = changes::measure_in_python(&self.sandbox, &mut self.pis, &self.atm, subscription);
            self.report(&format!("report to Python, {name}"), "ms", ours.median(), ("ATM", atm.median()), 1.0);
        }
        let mut subscribers = self.subscribe(some_keys);
        let delays = changes::measure(&self.sandbox, &mut self.pis, &mut self.atm, &mut subscribers);
        self.report(
            "report to subscriber, five keys",
            "ms",
            delays.by_report.median(),
            ("ATM", delays.atm.median()),
            1.0,
        );
    }

    /// Asks for all at once, of a real Pi.
    fn large_diffs(&self) {
        git::make_empty_repository(&self.sandbox);
        self.sandbox.setup();
        let pi = self.sandbox.pi().rpc();
        let id = self.sandbox.wait_state(pi.pid(), "waiting/editor")["id"].take();
        self.sandbox.write("home/app/large", "a line that is new, and has fifty characters in it\n".repeat(115_000));
        let mut sockets = [(); 12].map(|()| self.sandbox.connect());
        let asked = sockets.each_mut().map(|socket| socket.request("instances.diff", json!({"target": id})));
        for (socket, request) in sockets.iter_mut().zip(asked) {
            assert!(socket.response(request).unwrap().to_string().len() > 5_900_000);
        }
        drop(pi);
        self.sandbox.wait_rows(self.count);
    }

    /// The tmux server's processor time counts as the daemon's.
    fn idle(&self) {
        let used = || [cpu_ms(self.daemon.pid()) + cpu_ms(self.pis.tmux_pid), cpu_ms(self.atm.daemon.pid())];
        // Threads that have been idle for ten seconds end, and take their counts with them.
        sleep(Duration::from_secs(11));
        let before = used();
        sleep(IDLE);
        let after = used();
        self.report("idle CPU in 30 s", "ms", after[0] - before[0], ("ATM", after[1] - before[1]), 0.06);
    }

    /// Returns the median for a report.
    fn changes(&mut self, subscribers: &mut Subscribers) -> f64 {
        let delays = changes::measure(&self.sandbox, &mut self.pis, &mut self.atm, subscribers);
        for (name, share, most_by_file) in [("median", 0.5, 1.6), ("p95", 0.95, 1.9)] {
            let atm = ("ATM", delays.atm.quantile(share));
            self.report(&format!("report to subscriber, {name}"), "ms", delays.by_report.quantile(share), atm, 1.0);
            self.report(
                &format!("file to subscriber, {name}"),
                "ms",
                delays.by_file.quantile(share),
                atm,
                most_by_file,
            );
        }
        delays.by_report.median()
    }

    fn memory(&self, measure: &str) -> f64 {
        sleep(SETTLING);
        let ours = resident_mib(self.daemon.pid());
        self.report(measure, "MiB", ours, ("ATM", resident_mib(self.atm.daemon.pid())), 0.75);
        ours
    }

    fn kills(&self, Subscribers { ours, atm: theirs }: &mut Subscribers) {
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
        self.report("SIGKILL to row gone", "ms", gone.median(), ("ATM", atm.median()), 0.005);
    }

    /// Lists without a pause from just before the first kill until no row is left, and reports the slowest list.
    fn list_while_all_die(self) {
        let Self { sandbox, pis, atm, daemon: _daemon, .. } = self;
        // ATM's work on these deaths would take a core from ours.
        drop(atm);
        let mut ls = sandbox.command(program("pictl"));
        ls.args(["ls", "--json"]);
        let [quiet] = interleave(31, [&mut || time(&mut ls)]);
        // tmux is asked now, so that its answer is fresh throughout, as it is for the quiet list.
        sleep(Duration::from_millis(2100));
        time(&mut ls);

        let FakePis { records, links, .. } = pis;
        let mut lists = Samples::default();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for (record, link) in records.iter().zip(links).skip(KILLS) {
                    signal(record["pid"].as_u64().unwrap() as u32, Signal::KILL);
                    drop(link);
                }
            });
            while sandbox.live_dir().read_dir().unwrap().next().is_some() {
                lists.0.push(time(&mut ls));
            }
        });
        assert!(sandbox.rows().is_empty());
        report(
            "the slowest list while 2,000 die",
            "ms",
            lists.quantile(1.0),
            ("a quiet one", quiet.median()),
            Some(10.0),
        );
    }

    fn report(&self, measure: &str, unit: &str, ours: f64, baseline: (&str, f64), target: f64) {
        let target = (self.count == TARGET_SIZE).then_some(target);
        report(&format!("{measure}, {}", self.count), unit, ours, baseline, target);
    }
}
