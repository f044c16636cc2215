//! What a user does with agents, between the faults.

use super::{Random, Soak};
use crate::support::*;

/// A real Pi is slow to start, so only some rounds have one.
const ROUNDS_PER_TASK: u64 = 5;

/// A sandbox in which `pictl new` can start a real Pi in a repository.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    // A login shell would reset PATH.
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec env PS1=\"$ \" bash --noprofile --norc'\n");
    let script = "git init -qb main; git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m first";
    sandbox.run(sandbox.command("sh").args(["-ec", script])).success();
    sandbox
}

impl Soak {
    pub fn use_verbs(&mut self, round: u64, random: &mut Random) {
        self.mute_and_wait(random);
        if round % ROUNDS_PER_TASK == ROUNDS_PER_TASK - 1 {
            self.run_a_task(round);
        }
    }

    fn mute_and_wait(&mut self, random: &mut Random) {
        let mut pair = [(); 2].map(|()| self.sandbox.fake().state("running/tool").start());
        pair.rotate_left(random.below(2));
        let [first, second] = &mut pair;
        assert_eq!(self.sandbox.pictl(["mute", "--json", &second.id]).json()["muted"], true);
        let [mut any, mut all] =
            ["--any", "--all"].map(|flag| self.sandbox.start_pictl(["wait", flag, &first.id, &second.id]));

        first.settle("completed");
        assert_eq!(any.finish().success().stdout, format!("{} finished\n", first.id));
        assert!(!all.has_exited());
        second.settle("error");
        assert_eq!(all.finish().success().stdout, format!("{} finished\n{} error\n", first.id, second.id));
        pair.iter_mut().for_each(Fake::kill);
    }

    /// A real Pi is started, named, allowed a command, compared and closed.
    fn run_a_task(&self, round: u64) {
        let sandbox = &self.sandbox;
        let name = format!("task-{round}-of-the-soak");
        sandbox.model().on(&name, [Reply::bash(&format!("echo work > {name}")), Reply::text("done")]);
        let gate = fixture("gate.ts");
        let row = sandbox.pictl(["new", "--json", &name, "--", "-e", gate.to_str().unwrap()]).json();
        let id = row["id"].as_str().unwrap();

        assert_eq!(sandbox.pictl(["rename", "--json", id, &name]).json()["name"], name);
        sandbox.answer(id, &sandbox.wait_question(id, "Run this command?"), &["yes"]).success();
        sandbox.pictl(["wait", id, "--until", "finished"]).success();
        assert!(sandbox.pictl(["diff", id]).success().stdout.contains(&format!("+++ b/{name}")));
        sandbox.pictl(["close", id]).success();
    }
}
