//! Timing, resource use, and a row of the table.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[((sorted.len() - 1) as f64 * share).round() as usize]
    }
}

pub fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// From spawn to exit, with the output discarded.
pub fn time(command: &mut Command) -> f64 {
    let start = Instant::now();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status().unwrap();
    // ripgrep exits with 1 when it finds nothing.
    let found_nothing = command.get_program() == "rg" && status.code() == Some(1);
    assert!(status.success() || found_nothing, "{command:?}");
    ms_since(start)
}

/// Takes turns, so that each meets the same load.
pub fn interleave<const N: usize>(rounds: usize, mut trials: [&mut dyn FnMut() -> f64; N]) -> [Samples; N] {
    let mut samples = [(); N].map(|()| Samples::default());
    for _ in 0..rounds {
        for (samples, trial) in samples.iter_mut().zip(&mut trials) {
            samples.0.push(trial());
        }
    }
    samples
}

/// Of all the threads that it has had, and of the children that it has reaped.
pub fn cpu_ms(pid: u32) -> f64 {
    // This is how Linux names a process's clock. `clock_getcpuclockid` would not compile for macOS.
    let clock = nix::time::ClockId::from_raw((!pid << 3 | 2) as _);
    Duration::from(clock.now().unwrap()).as_secs_f64() * 1000.0 + children_cpu_ms(pid)
}

/// The process and all that are below it.
pub fn process_tree(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = lists.iter().flat_map(|list| list.split_whitespace()).map(|child| child.parse().unwrap());
    [pid].into_iter().chain(children.flat_map(process_tree)).collect()
}

pub fn children_cpu_ms(pid: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(13).take(2);
    ticks.map(|ticks| ticks.parse::<f64>().unwrap() * 10.0).sum()
}

pub fn resident_mib(pid: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap() / 1024.0
}

pub fn report(measure: &str, unit: &str, ours: f64, (baseline, theirs): (&str, f64), target: Option<f64>) {
    let ratio = ours / theirs;
    let result = target.map(|most| format!("at most {most}: {}", if ratio <= most { "met" } else { "**missed**" }));
    let ours = figure(ours);
    let theirs = figure(theirs);
    let ratio = figure(ratio);
    println!("| {measure} | {ours} {unit} | {baseline}: {theirs} {unit} | {ratio} | {} |", result.unwrap_or_default());
}

/// Three significant digits, or all before the point.
fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.max(1e-4).log10().floor()).max(0.0) as usize)
}
