//! Tasks: where their work stands, landing them, and throwing them away.

mod agents;
mod bases;
mod discarding;
mod fixing;
mod landing;
mod pull_requests;
mod random;
mod remote;
mod sandboxes;
mod states;
mod users_work;

use std::ops::Deref;
use std::path::PathBuf;

use crate::finishing::{assert_fails, sh, with_repository};
use crate::git::commit;
use crate::support::*;

/// A sandbox whose folder `app` is a repository, in which `src/old` has the lines 1 to 20.
pub struct Shop(Sandbox);

impl Deref for Shop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Shop {
    pub fn new() -> Self {
        let shop = Self(with_repository());
        shop.sh("app", "seq 20 > src/old; git commit -qam lines");
        shop.pictl(["ls"]).success();
        shop
    }

    /// `app`, or a task's worktree.
    pub fn place(&self, name: &str) -> PathBuf {
        self.path("home").join(if name == "app" { "app".into() } else { format!("app-worktrees/{name}") })
    }

    #[track_caller]
    pub fn sh(&self, place: &str, script: &str) -> String {
        sh(self, &self.place(place), script).trim_end().into()
    }

    /// Makes a task on `main` as `pictl new -w` does, but starts no agent. `script` is its work.
    #[track_caller]
    pub fn add(&self, name: &str, script: &str) {
        self.add_on("main", name, script);
    }

    #[track_caller]
    pub fn add_on(&self, base: &str, name: &str, script: &str) {
        let add = "git -c core.logAllRefUpdates=true worktree add -q --no-track";
        self.sh("app", &format!("{add} -b {name} ../app-worktrees/{name} {base}"));
        let task = json!({"folder": self.place(name), "base": base, "made_branch": true, "made_folder": true});
        self.connect().call("tasks.open", task);
        self.sh(name, script);
    }

    /// Starts a Pi on a new task, has it run `script`, and returns its row.
    #[track_caller]
    pub fn start(&self, name: &str, script: &str) -> Value {
        let prompt = format!("work on {name}.");
        self.model().on(&prompt, [Reply::bash(script), Reply::text(&format!("I did {name}."))]);
        self.pictl(["new", "-w", name, &prompt]).success();
        self.pictl(["wait", name, "--json"]).json()
    }

    #[track_caller]
    pub fn tasks(&self) -> Vec<Value> {
        self.pictl(["tasks", "--json"]).json().as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn task(&self, name: &str) -> Value {
        self.tasks().into_iter().find(|task| task["name"] == name).unwrap_or_else(|| panic!("{name} is not listed"))
    }

    /// Such as `fix committed`, for each task.
    #[track_caller]
    pub fn states(&self) -> Vec<String> {
        let describe = |task: &Value| format!("{} {}", task["name"].as_str().unwrap(), task["state"].as_str().unwrap());
        self.tasks().iter().map(describe).collect()
    }

    /// Sets `settings`, such as `check = "true"`, for the repository.
    pub fn configure(&self, settings: &str) {
        self.write("home/.pi/pictl/config.toml", format!("[worktrees.repos.\"~/app\"]\n{settings}\n"));
    }

    /// The subjects of the commits that `branch` has had since the sandbox was made, oldest first.
    #[track_caller]
    pub fn log(&self, branch: &str) -> Vec<String> {
        self.sh("app", &format!("git log --reverse --topo-order --format=%s {branch} --"))
            .lines()
            .skip(2)
            .map(Into::into)
            .collect()
    }

    /// Every ref, and each checkout's status and files.
    #[track_caller]
    pub fn snapshot(&self) -> String {
        let each =
            "git status --porcelain=v2 --branch --ignored; find . -name .git -prune -o -type f -exec cksum {} + | sort";
        self.sh(
            "app",
            &format!("git for-each-ref; git stash list; for top in . ../app-worktrees/*; do (cd $top; {each}); done"),
        )
    }
}

/// A script that replaces a line of `src/old`.
pub fn edit(line: u32, text: &str) -> String {
    format!("sed '{line}s/.*/{text}/' src/old > src/new; mv src/new src/old")
}

/// A script that replaces a line of `src/old`, and commits that with `text` as its subject.
pub fn commit_edit(line: u32, text: &str) -> String {
    format!("{}; git commit -qam {text}", edit(line, text))
}

/// Without a terminal, the Pi that `pictl resume` starts exits at once.
#[track_caller]
pub fn resume(shop: &Shop, name: &str) -> Output {
    shop.pictl(["resume", name, "--", "--version"])
}
