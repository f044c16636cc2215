//! Random git operations under random settings. After each, the row, the diff, the patch and a removal must agree with the files.
//!
//! The files say whose they are, so what is expected comes from them and not from git. Others write the files
//! `theirs-*`, and every line of `both` but its first. `PICTL_GIT_SEEDS` names other seeds, such as `100..200`.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;

use super::*;

const STEPS: usize = 20;
const SETTINGS: [&str; 26] = [
    "diff.noprefix true",
    "diff.mnemonicPrefix true",
    "diff.context 0",
    "diff.external false",
    "diff.renames false",
    "diff.renameLimit 1",
    "diff.relative true",
    "diff.algorithm patience",
    "diff.suppressBlankEmpty true",
    "color.ui always",
    "core.abbrev 4",
    "core.quotePath false",
    "core.bigFileThreshold 1",
    "core.attributesFile ~/attributes",
    "core.ignoreCase true",
    "core.splitIndex true",
    "core.trustctime false",
    "core.checkStat minimal",
    "core.logAllRefUpdates false",
    "core.untrackedCache true",
    "status.showUntrackedFiles no",
    "log.showSignature true",
    "log.date raw",
    "format.pretty oneline",
    "i18n.logOutputEncoding ISO-8859-1",
    "branch.autoSetupMerge always",
];
/// git's own upkeep in the background would make a seed run differently each time.
const FIXED_SETTINGS: [&str; 3] = ["user.name T", "user.email t@example.com", "maintenance.auto false"];
/// Each is a script for the agent's checkout, in which `$N` is a new number.
const EDITS: [&str; 12] = [
    "echo \"$N\" >> \"$(own)\"",
    "sed -i.old \"1s/.*/mine $N/\" both; rm both.old",
    "mkdir -p \"new $N\"; seq $N > \"new $N/é\"",
    "printf 'a\\0%s' $N > own-binary",
    "rm \"$(own)\"; echo $N > own-$N",
    "mv \"$(own)\" own-moved-$N",
    "chmod +x \"$(own)\"",
    "ln -sf nowhere-$N link",
    "cp -p both copy; mv copy both; echo $N > .env",
    "git add -A; git stash -q; git stash pop -q || :",
    "echo $N > staged-$N; git add staged-$N",
    "git rm -q --cached -f --ignore-unmatch both",
];
/// These come after all has been committed.
const HISTORY: [&str; 9] = [
    ":",
    "echo $N > own-$N; git add -A; git commit -qm own; echo more >> own-$N; git commit -qa --amend -m amended",
    "git pull -q --rebase origin main",
    "git pull -q --no-rebase --no-edit origin main",
    "git fetch -q; git merge -q --no-edit --no-ff origin/main",
    "git merge -q --no-edit main",
    "git rebase -q main",
    "git push -qf origin HEAD:refs/heads/backup",
    "git gc -q",
];
/// Each is run in the colleague's clone.
const OTHERS: [&str; 3] = [
    "seq $N > theirs-$N; git add .; git commit -qm theirs",
    "sed -i.old \"$((N * 4 + 8))s/.*/theirs/\" both; rm both.old; git commit -qam theirs",
    "seq $N > theirs-$N; git add .; git commit -qm draft; git push -q; git -C ../app fetch -q; git commit -q --amend -m reworded",
];

/// Whether each is a link, may be run, and its content.
type Files = BTreeMap<PathBuf, (bool, bool, Vec<u8>)>;

fn files_under(top: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let (found, relative) = (path.symlink_metadata().unwrap(), path.strip_prefix(top).unwrap().to_owned());
            if found.is_symlink() {
                files.insert(relative, (true, false, path.read_link().unwrap().into_os_string().into_encoded_bytes()));
            } else if found.is_file() && !path.ends_with(".git") && !path.ends_with(".env") {
                files.insert(relative, (false, found.permissions().mode() & 0o100 != 0, fs::read(&path).unwrap()));
            } else if found.is_dir() && !path.ends_with(".git") {
                folders.push(path);
            }
        }
    }
    files
}

struct World {
    sandbox: Sandbox,
    id: String,
    top: PathBuf,
    is_linked: bool,
    /// The options of `git init`.
    format: &'static str,
    /// The files when the agent began, and at its last commit.
    first: Files,
    committed: Files,
    /// The index differs from the last commit, whatever the files do.
    has_staged: bool,
}

impl World {
    fn new(seed: u64, random: &mut Rng) -> Self {
        let sandbox = Sandbox::new();
        sandbox.model();
        let git = [Some("git-2.34"), Some("git-latest"), None][(seed / 2 % 3) as usize];
        git.inspect(|name| use_git(&sandbox, name));
        sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --noprofile --norc'\n");
        sandbox.write("home/attributes", "* -diff\n");
        let settings = SETTINGS.into_iter().filter(|_| random.bool()).chain(FIXED_SETTINGS);
        let settings: String = settings.map(|setting| format!("git config --global {setting}\n")).collect();
        let format = if git == Some("git-latest") { "--ref-format=reftable --object-format=sha256" } else { "" };
        let create = format!(
            "{settings}git init -qb main {format}; echo .env > .gitignore; seq 200 > both; seq 10 30 > own-a; seq 40 60 > own-b
            git add .; git commit -qm first; {ADD_REMOTE}; {}; echo earlier > theirs-draft",
            commit("theirs-unpushed")
        );
        eprintln!("──── seed {seed}, {git:?}\n{create}");
        sh(&sandbox, &sandbox.folder("app"), &create);
        let is_linked = seed.is_multiple_of(2);
        let (id, top) = new(&sandbox, if is_linked { &["-w", "fix"] } else { &[] });
        let first = files_under(&top);
        Self { sandbox, id, top, is_linked, format, committed: first.clone(), first, has_staged: false }
    }

    fn step(&mut self, number: usize, random: &mut Rng) {
        let with_number = |script: &str| {
            eprintln!("{number}: {script}");
            format!(
                "N={number}; own() {{ ls own-* | sed -n {}p | grep . || ls own-* | head -1; }}; {script}",
                number % 3 + 1
            )
        };
        if random.bool() {
            colleague(&self.sandbox, &with_number(random.choice(OTHERS).unwrap()));
        }
        if self.is_linked && random.u8(..4) == 0 {
            let users = "git pull -q --no-rebase --no-edit; echo $N > theirs-user-$N; git add theirs-user-$N; git commit -qm user";
            sh(&self.sandbox, &self.sandbox.folder("app"), &with_number(users));
        }
        let script = random.choice(EDITS).unwrap();
        sh(&self.sandbox, &self.top, &with_number(script));
        self.has_staged |= script.contains("git ");
        if random.bool() {
            // A rebase that meets a conflict is given up, as an agent might.
            let history = with_number(random.choice(HISTORY).unwrap());
            let script = format!(
                "git add -A; git commit -qm work --allow-empty; {{ {history}; }} || git rebase --abort || git merge --abort"
            );
            sh(&self.sandbox, &self.top, &script);
            (self.committed, self.has_staged) = (files_under(&self.top), false);
        }
    }

    /// The patch must lead from the files as others have left them to the files as they are.
    fn check_diff(&self) {
        let Self { sandbox, id, .. } = self;
        let now = files_under(&self.top);
        let copy = sandbox.folder(sandbox.unique_path("copy"));
        let theirs = now.iter().filter(|(path, _)| path.to_str().unwrap().starts_with("theirs-"));
        self.first.iter().chain(theirs).for_each(|(path, (.., content))| drop(sandbox.write(copy.join(path), content)));
        let both = String::from_utf8(now[Path::new("both")].2.clone()).unwrap();
        sandbox.write(copy.join("both"), format!("1\n{}", both.split_once('\n').unwrap().1));

        let patch = patch_of(sandbox, id);
        let text = fs::read_to_string(&patch).unwrap();
        sh(
            sandbox,
            &copy,
            &format!("export HOME=/; git init -q {}; [ ! -s {1} ] || git apply {1}", self.format, quote(&patch)),
        );
        assert!(files_under(&copy) == now, "the patch does not lead to the files:\n{text}");
        let files = files_in(sandbox, &patch);
        assert_eq!(counted(sandbox, id), total(&files), "{text}");
        let shown = sandbox.connect().call("instances.diff", json!({"target": id}));
        let changed_lines = |text: &str| -> Vec<String> {
            text.lines()
                .filter(|line| line.starts_with(['+', '-']) || line.starts_with("diff "))
                .map(String::from)
                .collect()
        };
        assert_eq!(changed_lines(shown["text"].as_str().unwrap()), changed_lines(&text));
    }

    fn check_removal(&self, for_real: bool) {
        let before = files_under(&self.top);
        let request = json!({"targets": [self.id], "worktree": true, "delete_all_ignored": true, "dry_run": !for_real});
        let outcome = self.sandbox.connect().try_call("instances.close", request);
        if !self.is_linked || before != self.committed {
            assert!(outcome.is_err() && files_under(&self.top) == before, "{outcome:?}");
        } else if !self.has_staged {
            assert_eq!(outcome.unwrap()[0]["removed"], for_real);
        }
        if !self.top.exists() {
            sh(&self.sandbox, &self.sandbox.folder("app"), "git worktree add -q ../again fix");
            assert!(files_under(&self.sandbox.folder("again")) == before);
        }
    }
}

fn run(usual_seeds: std::ops::Range<u64>) {
    for seed in seeds("PICTL_GIT_SEEDS", usual_seeds) {
        let mut random = Rng::with_seed(seed);
        let mut world = World::new(seed, &mut random);
        for number in 1..=STEPS {
            world.step(number, &mut random);
            world.check_diff();
            world.check_removal(false);
        }
        world.check_removal(true);
        if world.top.exists() {
            sh(&world.sandbox, &world.top, "git add -A; git commit -qm last --allow-empty");
            (world.committed, world.has_staged) = (files_under(&world.top), false);
            world.check_removal(true);
        }
    }
}

#[test]
fn a_worktree_and_a_main_checkout_agree_with_their_files_on_the_oldest_git() {
    run(0..2);
}

#[test]
fn they_do_so_for_longer_on_every_git() {
    run(2..14);
}
