//! A review of 1,000 files and 100,000 changed lines, beside `git diff --stat`.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use crate::measure::{Samples, cpu_ms, interleave, ms_since, report, resident_mib, time};
use crate::support::*;
use crate::terminal::{FRAME, Terminal};

const FILES: usize = 1000;
const ROUNDS: usize = 15;
const IDLE: Duration = Duration::from_secs(10);
/// A word in the first changed line, and the count of added lines in the title.
const FIRST_CHANGE: &str = "value0_0";
const TOTAL: &str = "+50000";
/// Each of these changes the screen: moves, a search for the last file, a fold, and a mark.
const KEYS: &str = "j ]JGKbg/value999_1\room";

pub fn run() {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.tmux().window("app");
    sandbox.write("home/.gitconfig", "[user]\nname = T\nemail = t@example.com\n");
    let sh = |folder: &Path, script: &str| {
        sandbox.run(sandbox.command("sh").args(["-ec", script]).current_dir(folder)).success().stdout
    };
    write_files(&sandbox, &sandbox.folder("app"), "old");
    sh(&sandbox.folder("app"), "git init -qb main; git add .; git commit -qm first; git gc -q");
    let row = sandbox.pictl(["new", "--json", "-w", "large"]).json();
    let worktree = Path::new(row["cwd"].as_str().unwrap());
    write_files(&sandbox, worktree, "new");

    // Within a second of the index, git has to read every file.
    for (state, script) in [("uncommitted", "sleep 2"), ("committed", "git commit -qam work; sleep 2; git status")] {
        sh(worktree, script);
        assert!(sh(worktree, "git diff --shortstat main").contains("1000 files changed, 50000 insertions(+), 50000"));
        let mut whole = Samples::default();
        let mut ours = || {
            let review = Terminal::open(&sandbox, "review large");
            review.await_drawn(FIRST_CHANGE);
            let first = ms_since(review.opened);
            review.await_drawn(TOTAL);
            whole.0.push(ms_since(review.opened));
            drop(review);
            sleep(Duration::from_millis(300));
            first
        };
        let mut by_git = || time(sandbox.command("git").args(["diff", "--stat", "main"]).current_dir(worktree));
        let [first, git] = interleave(ROUNDS, [&mut ours, &mut by_git]);
        let git = ("`git diff --stat`", git.median());
        report(&format!("review, first screen of 1,000 {state} files"), "ms", first.median(), git, Some(2.0));
        report("The same, until all files are read", "ms", whole.median(), git, None);
    }

    let review = Terminal::open(&sandbox, "review large");
    review.await_drawn(TOTAL);
    let press = |key: u8| {
        // Colours that come late would be taken for the key's own redraw.
        sleep(Duration::from_millis(200));
        review.press(&[key])
    };
    sleep(Duration::from_secs(2));
    let redraws = Samples(KEYS.repeat(5).into_bytes().into_iter().map(press).collect());
    report("review, key to redraw, p95", "ms", redraws.quantile(0.95), FRAME, Some(1.0));
    report("The same, the slowest", "ms", redraws.quantile(1.0), FRAME, None);

    sleep(Duration::from_secs(2));
    let before = cpu_ms(review.process.pid());
    sleep(IDLE);
    let used = (cpu_ms(review.process.pid()) - before).max(0.0);
    report("review, idle CPU", "ms", used, ("time passed", IDLE.as_secs_f64() * 1000.0), None);
    let patch = sh(worktree, "git diff main | wc -c").trim().parse::<f64>().unwrap() / 1024.0 / 1024.0;
    report("review, memory", "MiB", resident_mib(review.process.pid()), ("the patch", patch), None);
}

/// Each has 200 lines, of which ten runs of five have `word`.
fn write_files(sandbox: &Sandbox, top: &Path, word: &str) {
    for file in 0..FILES {
        let line = |line: usize| {
            format!(
                "export const value{file}_{line} = compute({line}, \"{}\");\n",
                if line % 20 < 5 { word } else { "" }
            )
        };
        sandbox.write(
            top.join(format!("src/module-{:02}/file-{file:03}.ts", file / 50)),
            String::from_iter((0..200).map(line)),
        );
    }
}
