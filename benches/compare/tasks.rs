//! Listing and landing tasks, beside worktrunk 0.67.0 and plain git.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::git::path_of;
use crate::measure::{interleave, report, time};
use crate::support::sandbox::REPOSITORY;
use crate::support::*;

const FILES: usize = 10_000;
const TASKS: usize = 20;
const MANY_TASKS: usize = 200;
const ROUNDS: usize = 15;
/// The files are used in ranges: one for each task, one for each pair of tasks, and then the base's.
const FIRST_SHARED_FILE: usize = 1000;
const BASES_FILE: usize = 2000;
/// What a command leaves running in the background is over after this, and so is not charged to the next.
const PAUSE: Duration = Duration::from_millis(500);

/// A repository whose tasks have one commit each, and are one commit behind `main`.
struct Repository {
    sandbox: Sandbox,
    tasks: usize,
}

pub fn run() {
    let repository = Repository::new(TASKS);
    compare_lists(&repository);
    compare_landings(&repository);
}

pub fn run_with_many() {
    let [few, many] = [TASKS, MANY_TASKS].map(Repository::new);
    let [at_few, at_many] = interleave(ROUNDS / 2, [&mut || few.time_list(), &mut || many.time_list()]);
    few.check_list();
    many.check_list();
    report("`pictl tasks`, 200 tasks", "ms", at_many.median(), ("20 tasks", at_few.median()), Some(12.0));
}

fn compare_lists(repository: &Repository) {
    let listed: Vec<Value> = serde_json::from_str(&output_of(repository.wt().args(["list", "--format=json"]))).unwrap();
    assert_eq!(listed.iter().filter(|tree| tree["main"]["ahead"] == 1 && tree["main"]["behind"] == 1).count(), TASKS);
    let each_status = "ls -d ../task-* | xargs -P $(nproc) -I {} git -C {} status --short";
    let mut by_wt = || time(repository.wt().arg("list").stderr(Stdio::null()));
    let mut by_git = || time(repository.sandbox.command("sh").args(["-ec", each_status]));
    let [ours, wt, git] = interleave(ROUNDS, [&mut || repository.time_list(), &mut by_wt, &mut by_git]);
    repository.check_list();
    let measure = "`pictl tasks`, 20 tasks in 10,000 files";
    report(measure, "ms", ours.median(), ("`wt list`", wt.median()), Some(1.0));
    report("The same", "ms", ours.median(), ("`git status` in each", git.median()), None);
}

fn compare_landings(repository: &Repository) {
    let sandbox = &repository.sandbox;
    let by_hand = "git rebase -q main; git -C ../app merge -q --ff-only task-8";
    let mut ours = || repository.time_landing(0, sandbox.command("pictl").args(["land", "--keep", "task-0"]));
    let mut by_wt = || repository.time_landing(4, repository.wt().args(["merge", "--no-squash", "--no-remove"]));
    let mut by_git = || repository.time_landing(8, sandbox.command("sh").args(["-ec", by_hand]));
    let [ours, wt, git] = interleave(ROUNDS, [&mut ours, &mut by_wt, &mut by_git]);
    let wt_merge = "`wt merge --no-squash --no-remove`";
    report("`pictl land --keep`", "ms", ours.median(), (wt_merge, wt.median()), Some(0.75));
    report("The same", "ms", ours.median(), ("`git rebase` and `git merge`", git.median()), None);
}

impl Repository {
    fn new(tasks: usize) -> Self {
        let repository = Self { sandbox: Sandbox::bare(), tasks };
        let sandbox = &repository.sandbox;
        sandbox.write("home/.gitconfig", "[user]\nname = T\nemail = t@example.com\n[gc]\nauto = 0\n");
        let lines: String = (1..=20).map(|line| format!("line {line}\n")).collect();
        for number in 0..FILES {
            sandbox.write(format!("home/app/{}", path_of(number)), format!("{number}\n{lines}"));
        }
        repository.sh("app", "git init -qb main; git add .; git commit -qm first; git gc -q");
        (0..tasks).for_each(|number| repository.add_task(number));
        repository.commit_to("app", BASES_FILE);
        // git reads each file that is as young as its index, until the index is written in a later second.
        sleep(Duration::from_secs(2));
        repository.sh("app", "for tree in . ../task-*; do git -C $tree update-index --refresh; done");
        repository.check_list();
        repository
    }

    fn add_task(&self, number: usize) {
        let name = format!("task-{number}");
        self.sh("app", &format!("git worktree add -q -b {name} ../{name}"));
        let folder = self.sandbox.path("home").join(&name);
        let task = json!({"folder": folder, "base": "main", "made_branch": true, "made_folder": true, "variables": {}});
        self.sandbox.connect().call("tasks.open", task);
        let line = if conflicts(number) { 10 } else { 5 + number % 2 * 10 };
        self.sh(&name, &format!("sed -i 's/^line {line}$/{name}/' {}", shared_file(number)));
        self.commit_to(&name, number);
    }

    /// Adds a line to a file, commits all changes, and returns the commit.
    fn commit_to(&self, folder: &str, file: usize) -> String {
        self.sh(folder, &format!("echo more >> {}; git commit -qam more; git rev-parse HEAD", path_of(file)))
    }

    fn time_list(&self) -> f64 {
        time(self.sandbox.command("pictl").arg("tasks"))
    }

    fn check_list(&self) {
        let listed = output_of(self.sandbox.command("pictl").args(["tasks", "--json"]));
        let listed: Vec<Value> = serde_json::from_str(&listed).unwrap();
        assert_eq!(listed.len(), self.tasks);
        for (number, task) in listed.iter().enumerate() {
            let conflict = json!({"with": format!("task-{}", number ^ 1), "files": [shared_file(number)]});
            let expected = json!([
                format!("task-{number}"),
                "committed",
                1,
                2,
                Vec::from_iter(conflicts(number).then_some(conflict))
            ]);
            let found =
                json!([task["name"], task["state"], task["behind"], task["changes"]["files"], task["conflicts"]]);
            assert_eq!(found, expected, "{task}");
        }
    }

    /// The task and `main` are each given a new commit first, so `land` has to rebase.
    fn time_landing(&self, number: usize, land: &mut Command) -> f64 {
        let name = format!("task-{number}");
        let written = self.commit_to(&name, number);
        let base = self.commit_to("app", BASES_FILE);
        sleep(PAUSE);
        let took = time(land.current_dir(self.sandbox.path("home").join(&name)).stderr(Stdio::null()));

        let landed = self.sh(&name, "git rev-parse HEAD");
        assert!(landed != written && landed == self.sh("app", "git rev-parse main"), "{land:?}");
        let has_both =
            format!("git merge-base --is-ancestor {base} main; git diff --quiet {written} -- {}", path_of(number));
        assert_eq!(self.sh("app", &format!("{has_both}; git status --short; git -C ../{name} status --short")), "");
        took
    }

    fn wt(&self) -> Command {
        self.sandbox.command(PathBuf::from(REPOSITORY).join(".tools/worktrunk/bin/wt"))
    }

    fn sh(&self, folder: &str, script: &str) -> String {
        output_of(self.sandbox.command("sh").args(["-ec", script]).current_dir(self.sandbox.path("home").join(folder)))
    }
}

/// Each even task and the next change this file.
fn shared_file(task: usize) -> String {
    path_of(FIRST_SHARED_FILE + task / 2)
}

/// Every second pair changes the same line. The others merge cleanly, which only a real merge can tell.
fn conflicts(task: usize) -> bool {
    task / 2 % 2 == 1
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}
