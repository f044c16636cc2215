//! Random landings, discards, closes and resumes, under random kills, edits and settings. None may lose anyone's work.
//!
//! What is expected comes from the [`Holdings`] before a command, and never from pictl.
//! `PICTL_TASK_SEEDS` names other seeds, such as `100..200`.

mod checks;
mod holdings;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;

use fastrand::Rng;

use self::holdings::{Checkout, Holdings};
use super::*;
use crate::git::before_git;
use crate::support::process::quote;

const STEPS: usize = 16;
const SETTINGS: [&str; 17] = [
    "merge.autoStash true",
    "merge.ff false",
    "merge.conflictStyle diff3",
    "branch.main.mergeOptions --squash",
    "branch.autoSetupMerge always",
    "rebase.autoStash true",
    "rebase.updateRefs true",
    "rebase.autoSquash true",
    "rebase.backend apply",
    "rebase.forkPoint true",
    "rerere.enabled true",
    "rerere.autoUpdate true",
    "core.logAllRefUpdates false",
    "core.splitIndex true",
    "core.untrackedCache true",
    "status.showUntrackedFiles no",
    "commit.cleanup strip",
];
const HOOKS: &str = "reference-transaction pre-rebase pre-commit post-commit post-checkout post-merge post-rewrite";
/// In these scripts `$T` is a new token, `$N` its number, and `$OWN` a file that no other checkout changes.
const COMMITS: [&str; 5] = [
    "echo $T >> $OWN; git add -A; git commit -qm $N",
    "echo $T >> $OWN; git add -A; git commit -qm $N; echo ${T}b >> $OWN; git commit -qa --fixup HEAD",
    "mkdir -p new/$N; echo $T > new/$N/file; rm -f spare/$N; git add -A; git commit -qm $N",
    "share; git commit -qam $N",
    "echo $T > file-$N; git add -A; git commit -qm $N; git branch marker-$N",
];
/// Its landing would overwrite the user's ignored file.
const COMMIT_OF_IGNORED: &str = "echo $T >> .env; git add -f .env; git commit -qm $N";
const EDITS: [&str; 9] = [
    UNTRACKED,
    "echo $T >> $OWN; rm -f spare/$N",
    "echo $T > file-$N; git add file-$N; echo ${T}b > file-$N",
    "share",
    "echo $T >> .env",
    "mkdir -p build; echo $T > build/$N",
    "echo $T >> $OWN; git add $OWN; git stash -q",
    "GIT_SEQUENCE_EDITOR='echo break >>' git rebase -qi HEAD",
    TIDY,
];
const UNTRACKED: &str = "echo $T > file-$N";
/// Files in a worktree that has neither an index nor pictl's note could be those of a checkout under way, so it is refused.
const UNTRACKED_IF_KNOWN: &str =
    "own=$(git rev-parse --git-dir); if [ -e $own/index ] || [ -e $own/pictl.json ]; then echo $T > file-$N; fi";
const TIDY: &str = "git add -A; git commit -qm $N; git rebase --continue; git add -A; git commit -qm $N";
/// These check the base out elsewhere, or nowhere.
const MOVES: [&str; 3] = [
    "git switch -qc mine-$N",
    "git switch -q main",
    "git switch -qc mine-$N; git worktree add -q ~/app-worktrees/extra-$N main",
];
/// git and its hooks run this first. It kills `~/victim` at the `$AT`th command that is like `$LIKE`.
const TRIGGER: &str = r#"echo $$ >> ~/started
if read -r victim 2>/dev/null < ~/victim; then . ~/aim; eval "case \" \$0 \$* \" in $LIKE) echo >> ~/count; esac"
    [ $(wc -l < ~/count) -lt $AT ] || { rm ~/victim && echo "$0 $*" > ~/killed-at && kill -s KILL -- $victim; } 2>/dev/null
fi"#;
const WRITING: &str = r"*/hooks/*|*\ update-ref\ *|*\ checkout\ *|*\ merge\ *|*\ rebase\ *|*\ commit\ *|*\ branch\ *|*\ read-tree\ *|*\ reset\ *|*\ add\ *";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Land,
    Discard,
    Close,
    Resume,
}

struct Order {
    verb: Verb,
    /// Tasks are known by the names of their folders, because their branches may be renamed.
    targets: Vec<String>,
    options: Vec<&'static str>,
}

#[derive(Default)]
struct Task {
    branch: String,
    /// The task that it was started on.
    parent: Option<String>,
    /// What `pictl resume` owes, from the moment that a discard has taken it.
    discarded: Option<Checkout>,
    /// It had landed when it was closed, so only its branch is left.
    is_over: bool,
    /// A command was killed while it made the worktree again, which may thus lack files, and seem the user's own.
    may_be_half_made: bool,
}

struct World {
    shop: Shop,
    random: Rng,
    tasks: BTreeMap<String, Task>,
    now: Holdings,
    last_number: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let (shop, mut random) = (Shop::new(), Rng::with_seed(seed));
        let latest = fs::canonicalize(sandbox::tools().join("git-latest")).unwrap();
        let other_git = (seed % 3 == 2).then(|| format!("exec {} \"$@\"", quote(latest)));
        before_git(&shop, &format!("{TRIGGER}\n{}", other_git.unwrap_or_default()));
        for hook in HOOKS.split(' ').filter(|_| random.bool()) {
            // git is then about to make a lock, which it leaves behind if any signal comes in that instant.
            let script = format!("[ \"$1\" != preparing ] || exit 0\n{TRIGGER}\nexit 0");
            shop.script(format!("home/app/.git/hooks/{hook}"), &script);
        }
        shop.configure("check = 'git status'");
        // git's own upkeep in the background would make a seed run differently each time.
        let settings = SETTINGS.into_iter().filter(|_| random.bool()).chain(["maintenance.auto false"]);
        let settings: String = settings.map(|setting| format!("git config {setting}; ")).collect();
        eprintln!("──── seed {seed}\n{settings}");
        let files = "mkdir spare; (cd spare; touch $(seq 60)); git add spare; git commit -qm spare; echo tok0 > .env";
        shop.sh("app", &format!("{settings}{files}"));
        Self { now: Holdings::of(&shop), shop, random, tasks: BTreeMap::new(), last_number: 0 }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn lasting(&self) -> Vec<String> {
        let lasts =
            |task: &Task| task.discarded.is_none() && !task.is_over && self.now.branches.contains_key(&task.branch);
        self.tasks.iter().filter(|(_, task)| lasts(task)).map(|(folder, _)| folder.clone()).collect()
    }

    fn discarded(&self) -> Vec<String> {
        self.tasks.iter().filter(|(_, task)| task.discarded.is_some()).map(|(folder, _)| folder.clone()).collect()
    }

    /// git may refuse it, as it would a person.
    fn write(&mut self, place: &str, script: &str) {
        self.last_number += 1;
        let number = self.last_number;
        eprintln!("  {number} in {place}: {script}");
        let share = r#"share() { sed "$((N % 4 * 5 + 1))s/$/ $T/" src/old > src/new; mv src/new src/old; }"#;
        self.shop.sh(place, &format!("set +e; N={number} T=tok{number} OWN=own-{place}; {share}; {script}; true"));
    }

    fn add_task(&mut self) {
        let name = format!("t{}", self.tasks.len());
        let parent = self.random.choice(self.lasting()).filter(|parent| self.tasks[parent].parent.is_none());
        let parent = parent.filter(|_| self.one_in(3));
        let base = parent.as_ref().map_or("main", |parent| &self.tasks[parent].branch);
        eprintln!("  {name} starts on {base}");
        self.shop.add_on(base, &name, "true");
        self.tasks.insert(name.clone(), Task { branch: name.clone(), parent, ..Task::default() });
        for _ in 0..self.random.usize(1..3) {
            let script = if self.one_in(12) { COMMIT_OF_IGNORED } else { self.pick(&COMMITS) };
            self.write(&name, script);
        }
    }

    /// What people do between two commands. They favour the tasks that the next is about.
    fn edit(&mut self, next: &Order) {
        let mut places: Vec<_> = self.now.checkouts.keys().cloned().collect();
        places.extend(next.targets.iter().filter(|folder| self.now.checkouts.contains_key(*folder)).cloned());
        for _ in 0..self.random.usize(1..4) {
            let place = self.pick(&places);
            let is_next_to_go = next.verb == Verb::Discard && next.targets.contains(&place);
            let script = match (self.tasks.get(&place), self.random.u8(..10)) {
                // Only a part of it is back.
                (Some(Task { discarded: Some(_), .. }), _) => UNTRACKED_IF_KNOWN,
                (Some(Task { may_be_half_made: true, .. }), _) if next.targets.contains(&place) => UNTRACKED_IF_KNOWN,
                (Some(_), 0) => {
                    let name = self
                        .shop
                        .sh(&place, "git branch -m $(git branch --show-current)r || true; git branch --show-current");
                    eprintln!("  {place} is renamed to {name}");
                    self.tasks
                        .get_mut(&place)
                        .filter(|_| !name.is_empty())
                        .into_iter()
                        .for_each(|task| task.branch.clone_from(&name));
                    continue;
                }
                (None, 0) => self.pick(&MOVES),
                (_, 1..7) if !is_next_to_go => self.pick(&COMMITS),
                _ => self.pick(&EDITS),
            };
            self.write(&place, script);
        }
        self.now = Holdings::of(&self.shop);
    }

    fn choose(&mut self) -> Order {
        let mut targets = self.lasting();
        self.random.shuffle(&mut targets);
        let has_folder = self.now.checkouts.contains_key(&targets[0]);
        let (verb, mut options) = match self.random.u8(..10) {
            0..3 if !self.discarded().is_empty() => {
                return Order { verb: Verb::Resume, targets: vec![self.pick(&self.discarded())], options: Vec::new() };
            }
            3 | 4 => (Verb::Discard, Vec::new()),
            5 => (if has_folder { Verb::Close } else { Verb::Resume }, Vec::new()),
            _ => (Verb::Land, self.pick(&[&[][..], &["--squash"], &["--merge"]]).to_vec()),
        };
        options.extend((verb == Verb::Land && self.one_in(3)).then_some("--keep"));
        options.extend((matches!(verb, Verb::Land | Verb::Discard) && self.random.bool()).then_some("--yes"));
        targets.truncate(if verb == Verb::Land { self.pick(&[1, 1, 2, 3]) } else { 1 });
        Order { verb, targets, options }
    }

    fn step(&mut self) {
        while self.lasting().len() < 3 {
            self.add_task();
            self.now = Holdings::of(&self.shop);
        }
        // Or else what is in the way would pile up, and nothing would land.
        for (place, checkout) in self.now.checkouts.clone() {
            if (!checkout.rebase.is_empty() || !checkout.status.is_empty()) && self.random.bool() {
                self.write(&place, TIDY);
            }
        }
        let order = self.choose();
        if order.verb == Verb::Discard && self.now.checkouts.contains_key(&order.targets[0]) {
            let script = self.pick(&EDITS[..4]);
            self.write(&order.targets[0], script);
        }
        self.edit(&order);
        if !self.one_in(4) {
            self.run_and_kill(&order);
            // Otherwise the next run meets what the killed one has left running.
            if !self.one_in(4) {
                self.wait_until_quiet(&order);
                self.check_nothing_is_lost(&order);
                if self.random.bool() {
                    self.edit(&order);
                }
            }
        }
        self.finish(&order);
    }

    fn command(&self, order: &Order) -> String {
        let names: Vec<_> = order.targets.iter().map(|folder| self.tasks[folder].branch.as_str()).collect();
        let arguments = [names, order.options.clone()].concat().join(" ");
        match order.verb {
            Verb::Land => format!("pictl land {arguments} --json"),
            Verb::Discard => format!("pictl discard {arguments}"),
            Verb::Close => format!("pictl close --worktree {arguments}"),
            Verb::Resume => format!("pictl resume {arguments} -- --version"),
        }
    }

    fn run_and_kill(&mut self, order: &Order) {
        for folder in order.targets.iter().filter(|folder| !self.now.checkouts.contains_key(*folder)) {
            self.tasks.get_mut(folder).unwrap().may_be_half_made = true;
        }
        let victim = self.pick(&["$$".into(), "-$$".into(), self.shop.daemon_pid().to_string()]);
        let (writes, all) = if order.verb == Verb::Land { (4 + 4 * order.targets.len(), 80) } else { (4, 50) };
        let (like, most) = if self.one_in(3) { ("*", all) } else { (WRITING, writes) };
        self.shop.write("home/aim", format!("LIKE='{like}' AT={}", self.random.usize(1..=most)));
        let command = self.command(order);
        let script = format!(": > ~/count > ~/started > ~/killed-at; echo {victim} > ~/victim; exec {command}");
        self.shop.run(self.shop.command("sh").args(["-c", &script]).process_group(0));
        let _ = fs::remove_file(self.shop.path("home/victim"));
        let at = fs::read_to_string(self.shop.path("home/killed-at")).unwrap();
        if let Some(daemon) = victim.parse().ok().filter(|_| !at.is_empty()) {
            self.shop.wait_daemon_gone(daemon);
        }
        eprintln!(
            "{command}, {}",
            if at.is_empty() { "not killed".into() } else { format!("killing {victim} at {}", at.trim()) }
        );
    }

    /// The daemon finishes what it has begun, and so does each git that changes something.
    fn wait_until_quiet(&self, order: &Order) {
        let Self { shop, tasks, .. } = self;
        File::open(shop.place("app").join(".git/objects")).unwrap().lock().unwrap();
        let started = fs::read_to_string(shop.path("home/started")).unwrap();
        started.lines().for_each(|pid| wait_gone(pid.parse().unwrap()));
        let names = || shop.sh("app", "ls -A ../app-worktrees");
        wait_until("a removal to end", names, |names| !names.contains(".pictl-removed"));
        for folder in &order.targets {
            // It takes its turn after a real one.
            let _ = shop.connect().try_call("tasks.close", json!({"target": tasks[folder].branch, "dry_run": true}));
        }
    }
}

fn run(usual_seeds: std::ops::Range<u64>) {
    for seed in seeds("PICTL_TASK_SEEDS", usual_seeds) {
        let mut world = World::new(seed);
        (0..STEPS).for_each(|_| world.step());
        for folder in world.discarded() {
            world.finish(&Order { verb: Verb::Resume, targets: vec![folder], options: Vec::new() });
        }
    }
}

#[test]
fn nothing_of_anyones_is_lost() {
    run(0..1);
}

#[test]
fn nor_is_it_with_more_seeds() {
    run(1..9);
}
